#include "workload/transfer/pair_setup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/errors.h"
#include "device/jobs.h"
#include "host/locality.h"
#include "host/memory.h"
#include "kernel/request_manager.h"
#include "workload/all_ranks.h"
#include "workload/meeting.h"
#include "workload/routes.h"

namespace perftest::workload {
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

PairSetup::PairSetup(const Setup& setup, const Spec& spec, const device::Route& route,
                     const GpuSelection& gpu, const std::optional<GpuInfo>& peers_gpu)
    : setup_(setup),
      spec_(spec),
      route_(route),
      gpu_(gpu),
      peers_gpu_(peers_gpu),
      own_(setup.part.host),
      peer_(setup.part.partner_host),
      role_(setup.part.role),
      layout_(spec),
      placement_(place_threads()) {}

host::Locality PairSetup::locality_of(Role role) const {
  const bool needs_no_card = route_.is_p2p && shares_memory();
  return {
      role == role_ ? own_ : peer_,
      needs_no_card ? host::NetworkChoice() : host::NetworkChoice(spec_, setup_.registry.inventory),
      shares_memory(), role == role_ ? gpu_.info : peers_gpu_};
}

host::Placement PairSetup::place_threads() const {
  const auto side_of = [&](Role role) {
    return locality_of(role).nearest_first(role == role_ ? own_ : peer_);
  };
  return host::place(demand_of(Role::initiator, side_of(Role::initiator)),
                     demand_of(Role::target, side_of(Role::target)));
}

// The senders of a GPU have one host thread, which sleeps.
host::Demand PairSetup::demand_of(Role role, const HostInfo& side) const {
  if (spec_.self_endpoint && role == Role::target) return {side, 0, 1};
  const std::uint32_t helpers = route_.has_helper ? 1 : 0;
  if (spec_.side(role).issues_on_gpu()) return {side, helpers, 1};
  if (helper_rests(role)) return {side, 0, helpers + spec_.senders};
  const bool senders_spin = spec_.initiates(role) || target_polls() ||
                            spec_.pattern == Pattern::ping_pong || layout_.holds_reference(role);
  return senders_spin ? host::Demand{side, helpers + spec_.senders}
                      : host::Demand{side, helpers, spec_.senders};
}

bool PairSetup::helper_rests(Role role) const {
  const bool has_part =
      spec_.initiates(role) || spec_.pattern == Pattern::ping_pong || spec_.verify == Verify::all;
  return route_.has_helper && !has_part && config().stays_in_shared_memory();
}

void PairSetup::require_memory() const {
  const bool on_host = in_host_memory(spec_.side(role_));
  std::uint64_t needed = layout_.region_bytes(role_);
  require_within_cap(setup_, needed);
  const Role peers_role = device::other(role_);
  const bool same_pool = !spec_.self_endpoint && on_one_machine() &&
                         on_host == in_host_memory(spec_.side(peers_role)) &&
                         (on_host || (peers_gpu_ && peers_gpu_->bus_id == gpu_.info->bus_id));
  if (same_pool) {
    // The target speaks for both: it comes later, when the previous row's memory is free again.
    if (role_ == Role::initiator) return;
    needed += layout_.region_bytes(peers_role);
  }
  if (on_host) {
    // Other pairs on this machine are taking as much.
    needed *= std::max(setup_.part.cpus.neighbours / (same_pool ? 2 : 1), 1U);
    require_room(needed, host::available_memory_bytes().value_or(needed), "memory", spec_);
  } else {
    require_room(needed, gpu_.device->free_bytes(), "GPU memory", spec_);
  }
}

// All but what follows from the placement, which in turn depends on these.
device::ConnectionConfig PairSetup::config() const {
  const Side& side = spec_.side(role_);
  const std::uint32_t fc_window = spec_.fc_window.value();
  const bool piecewise = is_in(spec_.command(), kPiecewise);

  device::ConnectionConfig config;
  config.command = spec_.command();
  config.pattern = spec_.pattern;
  config.role = role_;
  config.outstanding = spec_.outstanding;
  config.tuning = spec_.tuning;
  config.global = spec_.global;
  config.split = spec_.split && spec_.size_bytes % spec_.senders != 0;
  config.lengths = spec_.pieces;
  config.starts = piece_starts(spec_, End::source);
  config.landings = piece_starts(spec_, End::destination);
  config.local_bytes = layout_.region_bytes(role_);
  config.remote_bytes = layout_.region_bytes(device::other(role_));
  config.signal_bytes = layout_.signal_bytes();
  config.remote_sender_bytes = layout_.sender_bytes(device::other(role_));
  config.senders = spec_.senders;
  config.sender_requests = kernel::request_count(device::window_of(spec_, role_), fc_window);
  // A send may go with a receive, and a signal may follow the batch's messages.
  const std::uint64_t for_each_message = piecewise ? spec_.pieces.size() + 1
                                         : is_in(spec_.command(), kTwoSided) ? 2
                                                                             : 1;
  config.batch_messages = fc_window;
  config.batch_operations = fc_window * for_each_message + 1;
  config.channels = {std::max(spec_.channels, 1U), spec_.channel_policy, spec_.channel_seed};
  config.is_paced = spec_.is_paced();
  config.target_moves_data = spec_.pattern == Pattern::ping_pong || spec_.bidir;
  config.puts = layout_.holds_source(role_) && is_in(spec_.command(), kPuts);
  config.counts = is_in(spec_.command(), kCounting);
  config.operation_bytes =
      std::min(share_bytes(spec_, 0), *std::max_element(spec_.pieces.begin(), spec_.pieces.end()));
  config.device = gpu_.device;
  config.memory = memory_of(side);
  config.issues_on_gpu = side.issues_on_gpu();
  config.peer_region_on_gpu = !in_host_memory(spec_.side(device::other(role_)));
  if (peers_gpu_) config.peer_bus_id = peers_gpu_->bus_id;
  config.shares_memory = shares_memory();
  config.disable_p2p = spec_.disable_p2p;
  config.peer_is_thread = setup_.peer_is_thread;
  config.is_own_peer = spec_.self_endpoint;
  config.user_picks_path = own_.picks_path() || peer_.picks_path();
  config.rank = own_.rank;
  config.peer_rank = peer_.rank;
  config.job = setup_.job;
  config.timeout = spec_.timeout;
  return config;
}

std::unique_ptr<Engine> PairSetup::make_engine(std::shared_ptr<void> library) const {
  device::Assignment assignment{spec_,    layout_,
                                role_,    gpu_.runtime,
                                config(), kernels_share_a_gpu() && setup_.peer_is_thread};
  assignment.config.library = std::move(library);
  assignment.config.must_poll = oversubscribed() || spec_.verify == Verify::all ||
                                !host::variables_allow_shared_memory(own_) ||
                                !host::variables_allow_shared_memory(peer_);
  assignment.config.meeting = meeting_of_pair(setup_);
  assignment.config.placement =
      fmt::format("{} {}", fmt::join(placement_.initiator, ","), fmt::join(placement_.target, ","));
  assignment.config.note_progress = [&monitor = setup_.monitor] { monitor.note_progress(); };
  assignment.config.throw_if_stopped = [&monitor = setup_.monitor] { monitor.throw_if_stopped(); };
  // With no warm-up, a connection that has been used would hide the cost of first use.
  if (spec_.warmup_iterations != 0 && !spec_.uses_gpu()) assignment.config.cache = setup_.cache;

  ThreadPlan threads{own_cpus(), std::nullopt,
                     role_ == Role::target ? target_polls() : route_.senders_poll, oversubscribed(),
                     helper_rests(role_)};
  if (route_.has_helper) {
    threads.helper = threads.cpus.front();
    threads.cpus.erase(threads.cpus.begin());
  }
  std::optional<host::ScopedBinding> binding(std::in_place, setup_.topology, own_cpus());
  auto senders = route_.make_senders(assignment);
  binding.reset();
  return std::make_unique<Engine>(std::move(assignment), std::move(senders), setup_.topology,
                                  std::move(threads), setup_.monitor);
}

bool PairSetup::completes_at_once() const {
  return route_.is_p2p || config().stays_in_shared_memory();
}

std::chrono::nanoseconds PairSetup::silence_in_library() const {
  if (shares_memory()) return {};
  return longest_call(route_, static_cast<double>(iteration_bytes(spec_)) * spec_.outstanding);
}

void PairSetup::describe(Record& record, const Path& path) const {
  record.cpus = {host::distinct(own_cpus())};
  if (locality_of(role_).is_remote(own_cpus())) record.add_note(Note::remote_numa);
  // A GPU that is borrowed is listed with its own rank.
  if (!spec_.side(role_).gpu_backend().empty()) record.gpus = {gpu_.info.value()};
  if (role_ == Role::target) return;
  record.path = path.description;
  for (const Note note : path.notes) record.add_note(note);
  if (path.through_cache && fits_issuers_cache()) record.add_note(Note::cache_resident);
  if (oversubscribed() || (kernels_share_a_gpu() && !setup_.peer_is_thread)) {
    record.add_note(Note::oversubscribed);
  }
}

const std::vector<unsigned>& PairSetup::own_cpus() const {
  return role_ == Role::initiator ? placement_.initiator : placement_.target;
}

std::uint64_t PairSetup::cache_bytes() const {
  if (!spec_.side(role_).gpu_backend().empty()) return gpu_.device->properties().cache_bytes;
  return setup_.topology.last_cache_bytes(own_cpus());
}

bool PairSetup::target_polls() const { return route_.senders_poll && !spec_.tuning.passive_target; }

bool PairSetup::oversubscribed() const {
  return placement_.oversubscribed || setup_.part.cpus.crowded;
}

bool PairSetup::on_one_machine() const { return own_.machine_id == peer_.machine_id; }

bool PairSetup::shares_memory() const { return own_.memory_domain_id == peer_.memory_domain_id; }

bool PairSetup::kernels_share_a_gpu() const {
  return on_one_machine() && spec_.initiator.issues_on_gpu() && spec_.target.issues_on_gpu() &&
         peers_gpu_ && peers_gpu_->bus_id == gpu_.info->bus_id;
}

// Whether a copy through the issuer's cache could stay there from start to finish.
bool PairSetup::fits_issuers_cache() const {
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

}  // namespace perftest::workload
