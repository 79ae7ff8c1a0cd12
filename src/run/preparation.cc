#include "run/preparation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "backend/jobs.h"
#include "core/errors.h"
#include "host/memory.h"
#include "kernel/request_manager.h"
#include "run/link.h"
#include "run/messages.h"
#include "run/resolve.h"

namespace perftest::run {
namespace {

bool in_host_memory(const Side& side) { return side.memory_type().backend.empty(); }

void require_room(std::uint64_t needed, std::uint64_t available, std::string_view where,
                  const Spec& spec) {
  if (needed <= available) return;
  throw Unavailable(
      fmt::format("the buffers need {} of {} and {} is available; lower -s, -T or --working-set{}",
                  format_rough_size(needed), where, format_rough_size(available),
                  spec.verify == Verify::all ? ", or -O" : ""));
}

}  // namespace

Preparation::Preparation(Spec& spec, const Context& context, const Part& part, Equipment equipment,
                         Link& link)
    : spec_(spec),
      context_(context),
      peer_(part.peer.value()),
      berth_(part.berth),
      role_(part.role),
      equipment_(std::move(equipment)),
      route_(agree_on_route(spec, link)),
      layout_(spec),
      placement_(place(demand_of(Role::initiator), demand_of(Role::target))) {
  require_memory();
  link.exchange("prepared");
}

const backend::Route& Preparation::agree_on_route(Spec& spec, Link& link) {
  const Offer peers =
      decode_offer(link.exchange("offer", encode(Offer{equipment_.senders, equipment_.gpu})));
  if (peers.senders != equipment_.senders) {
    throw Unavailable(
        "the two ranks' warps differ in width, and so would their senders; use -L block");
  }
  spec.senders = equipment_.senders;
  peers_gpu_ = peers.gpu;

  std::vector<std::string> first = candidates(
      context_.registry, role_,
      {spec, shares_memory(), equipment_.device.get(), equipment_.runtime,
       peers_gpu_ ? peers_gpu_->bus_id : "", context_.job, context_.self.rank == peer_.rank});
  std::vector<std::string> second = decode_names(link.exchange("transports", first));
  if (role_ == Role::target) std::swap(first, second);
  const auto chosen = std::find_first_of(first.begin(), first.end(), second.begin(), second.end());
  if (chosen == first.end())
    throw Unavailable("the two ranks have no transport in common; see --list");

  const backend::Route& route = *find_route(context_.registry, *chosen, spec, role_);
  adopt(spec, route);
  return route;
}

// The senders of a GPU have one host thread, which sleeps.
Demand Preparation::demand_of(Role role) const {
  const HostInfo& host = role == role_ ? context_.self : peer_;
  const std::uint32_t helpers = route_.has_helper ? 1 : 0;
  if (spec_.side(role).issues_on_gpu()) return {host, helpers, 1};
  if (helper_rests(role)) return {host, 0, helpers + spec_.senders};
  const bool senders_spin = spec_.initiates(role) || target_polls() ||
                            spec_.pattern == Pattern::ping_pong || layout_.holds_reference(role);
  return senders_spin ? Demand{host, helpers + spec_.senders}
                      : Demand{host, helpers, spec_.senders};
}

bool Preparation::helper_rests(Role role) const {
  const bool has_part =
      spec_.initiates(role) || spec_.pattern == Pattern::ping_pong || spec_.verify == Verify::all;
  return route_.has_helper && !has_part && needs().stays_in_shared_memory();
}

void Preparation::require_memory() const {
  const bool on_host = in_host_memory(spec_.side(role_));
  std::uint64_t needed = layout_.region_bytes(role_);
  const Role peers_role = backend::other(role_);
  const bool same_pool = on_one_machine() && on_host == in_host_memory(spec_.side(peers_role)) &&
                         (on_host || (peers_gpu_ && peers_gpu_->bus_id == equipment_.gpu->bus_id));
  if (same_pool) {
    // The target speaks for both: it comes later, when the previous row's memory is free again.
    if (role_ == Role::initiator) return;
    needed += layout_.region_bytes(peers_role);
  }
  if (on_host) {
    // Other pairs on this machine are taking as much.
    needed *= std::max(berth_.neighbours / (same_pool ? 2 : 1), 1U);
    require_room(needed, host::available_memory_bytes().value_or(needed), "memory", spec_);
  } else {
    require_room(needed, equipment_.device->free_bytes(), "GPU memory", spec_);
  }
}

// All but what follows from the placement, which in turn depends on these.
backend::Needs Preparation::needs() const {
  const Side& side = spec_.side(role_);
  const std::uint32_t fc_window = spec_.fc_window.value();
  const bool piecewise = is_in(spec_.command(), kPiecewise);

  backend::Needs needs;
  needs.command = spec_.command();
  needs.pattern = spec_.pattern;
  needs.role = role_;
  needs.outstanding = spec_.outstanding;
  needs.tuning = spec_.tuning;
  needs.global = spec_.global;
  needs.split = spec_.split && spec_.size_bytes % spec_.senders != 0;
  needs.lengths = spec_.pieces;
  needs.starts = piece_starts(spec_, End::source);
  needs.landings = piece_starts(spec_, End::destination);
  needs.local_bytes = layout_.region_bytes(role_);
  needs.remote_bytes = layout_.region_bytes(backend::other(role_));
  needs.signal_bytes = layout_.signal_bytes();
  needs.remote_sender_bytes = layout_.sender_bytes(backend::other(role_));
  needs.senders = spec_.senders;
  needs.sender_requests = kernel::request_count(backend::window_of(spec_, role_), fc_window);
  // A send may go with a receive, and a signal may follow the batch's messages.
  const std::uint64_t for_each_message = piecewise ? spec_.pieces.size() + 1
                                         : is_in(spec_.command(), kTwoSided) ? 2
                                                                             : 1;
  needs.batch_operations = fc_window * for_each_message + 1;
  needs.channels = {std::max(spec_.channels, 1U), spec_.channel_policy, spec_.channel_seed};
  needs.puts = layout_.holds_source(role_) && is_in(spec_.command(), kPuts);
  needs.counts = is_in(spec_.command(), kCounting);
  needs.operation_bytes =
      std::min(share_bytes(spec_, 0), *std::max_element(spec_.pieces.begin(), spec_.pieces.end()));
  needs.footprint_bytes = layout_.footprint_bytes();
  needs.device = equipment_.device;
  if (!in_host_memory(side))
    needs.memory = side.memory_type().managed ? gpu::Memory::managed : gpu::Memory::device;
  needs.issues_on_gpu = side.issues_on_gpu();
  if (peers_gpu_) needs.peer_bus_id = peers_gpu_->bus_id;
  needs.shares_memory = shares_memory();
  needs.disable_p2p = spec_.disable_p2p;
  needs.peer_is_thread = context_.peer_is_thread;
  needs.user_picks_path = context_.self.picks_path() || peer_.picks_path();
  needs.rank = context_.self.rank;
  needs.peer_rank = peer_.rank;
  needs.job = context_.job;
  needs.timeout = spec_.timeout;
  return needs;
}

backend::OwnedEngine Preparation::make_engine(std::function<void()> keep_alive,
                                              backend::Keepsake* keepsake) const {
  make_current();
  backend::Assignment assignment{spec_,   layout_,
                                 role_,   equipment_.runtime,
                                 needs(), kernels_share_a_gpu() && context_.peer_is_thread};
  assignment.needs.last_cache_bytes = cache_bytes();
  assignment.needs.placement =
      fmt::format("{} {}", fmt::join(placement_.initiator, ","), fmt::join(placement_.target, ","));
  assignment.needs.keep_alive = std::move(keep_alive);
  // With no warm-up, a connection that has been used would hide the cost of first use.
  if (spec_.warmup_iterations != 0 && !spec_.uses_gpu()) assignment.needs.keepsake = keepsake;

  backend::Threads threads{own_cpus(), std::nullopt,
                           role_ == Role::target ? target_polls() : route_.senders_poll,
                           oversubscribed(), helper_rests(role_)};
  if (route_.has_helper) {
    threads.helper = threads.cpus.front();
    threads.cpus.erase(threads.cpus.begin());
  }
  const host::ScopedBinding binding(context_.topology, own_cpus());
  auto senders = route_.make_senders(assignment);
  return backend::OwnedEngine(new backend::Engine(std::move(assignment), std::move(senders),
                                                  context_.topology, std::move(threads)));
}

std::chrono::nanoseconds Preparation::silence_in_library() const {
  constexpr double kSlowestBytesPerS = 100e6 / 8;
  if (!route_.carries_beats || shares_memory()) return {};
  const double window_bytes = static_cast<double>(iteration_bytes(spec_)) * spec_.outstanding;
  return std::chrono::duration_cast<std::chrono::nanoseconds>(
      Seconds(std::min(window_bytes / kSlowestBytesPerS, 3600.0)));
}

void Preparation::describe(Result& result, const backend::Path& path) const {
  result.path = path.description;
  result.cpus = {distinct(placement_.initiator), distinct(placement_.target)};
  if (context_.self.rank == peer_.rank) {
    std::vector<unsigned> both = placement_.initiator;
    both.insert(both.end(), placement_.target.begin(), placement_.target.end());
    result.cpus = {distinct(both)};
  }
  for (const auto& gpu : {equipment_.gpu, peers_gpu_}) {
    if (gpu) result.gpus.push_back(*gpu);
  }
  if (path.through_cache && fits_issuers_cache()) result.notes.insert(Note::cache_resident);
  if (oversubscribed() || (kernels_share_a_gpu() && !context_.peer_is_thread)) {
    result.notes.insert(Note::oversubscribed);
  }
}

const std::vector<unsigned>& Preparation::own_cpus() const {
  return role_ == Role::initiator ? placement_.initiator : placement_.target;
}

std::uint64_t Preparation::cache_bytes() const {
  if (spec_.side(role_).issues_on_gpu()) return equipment_.device->properties().cache_bytes;
  return context_.topology.last_cache_bytes(own_cpus());
}

void Preparation::make_current() const {
  if (equipment_.device) equipment_.device->make_current();
}

bool Preparation::target_polls() const {
  return route_.senders_poll && !spec_.tuning.passive_target;
}

bool Preparation::oversubscribed() const { return placement_.oversubscribed || berth_.crowded; }

bool Preparation::on_one_machine() const { return context_.self.machine_id == peer_.machine_id; }

bool Preparation::shares_memory() const {
  return context_.self.memory_domain_id == peer_.memory_domain_id;
}

bool Preparation::kernels_share_a_gpu() const {
  return on_one_machine() && spec_.initiator.issues_on_gpu() && spec_.target.issues_on_gpu() &&
         peers_gpu_ && peers_gpu_->bus_id == equipment_.gpu->bus_id;
}

// Whether a copy through the issuer's cache could stay there from start to finish.
bool Preparation::fits_issuers_cache() const {
  if (is_in(spec_.command(), kTwoSided)) return false;
  // What a target with a cache of its own reads has left: everything, or the line that it polls.
  if (!kernels_share_a_gpu()) {
    if (layout_.holds_reference(Role::target)) return false;
    if (spec_.pattern == Pattern::ping_pong && !spec_.fence && !route_.has_helper &&
        !is_in(spec_.command(), kPiecewise) && share_bytes(spec_, 0) <= kernel::kLineBytes) {
      return false;
    }
  }
  const std::uint64_t references =
      spec_.verify == Verify::all ? layout_.source_bytes() * spec_.senders : 0;
  return layout_.footprint_bytes() + references <= cache_bytes();
}

}  // namespace perftest::run
