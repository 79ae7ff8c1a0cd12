#include "run/preparation.h"

#include <fmt/format.h>

#include <utility>

#include "core/errors.h"
#include "host/describe.h"

namespace perftest::run {
namespace {

bool share_memory(const HostInfo& one, const HostInfo& other) {
  return one.memory_domain_id == other.memory_domain_id;
}

}  // namespace

Preparation::Preparation(Spec& spec, const Context& context, const HostInfo& peer, Role role)
    : spec_(spec),
      context_(context),
      peer_(peer),
      role_(role),
      resolution_(resolve(spec, context.registry, share_memory(context.self, peer))),
      layout_(spec) {
  const bool target_spins = resolution_.transport.target_polls ||
                            spec.test->pattern == Pattern::ping_pong ||
                            layout_.holds_reference(Role::target);
  placement_ = role == Role::initiator ? place(context.self, peer, spec.senders, target_spins)
                                       : place(peer, context.self, spec.senders, target_spins);
  require_memory();
}

void Preparation::require_memory() const {
  std::uint64_t needed = layout_.region_bytes(role_);
  if (context_.self.machine_id == peer_.machine_id) {
    // The target speaks for both: it comes later, when the previous row's memory is free again.
    if (role_ == Role::initiator) return;
    needed += layout_.region_bytes(Role::initiator);
  }
  const std::uint64_t available = host::available_memory_bytes().value_or(needed);
  if (needed > available) {
    throw Unavailable(fmt::format(
        "the buffers need {} of memory and {} is available; lower -s, -T or --working-set{}",
        format_rough_size(needed), format_rough_size(available),
        spec_.verify == Verify::all ? ", or -O" : ""));
  }
}

const std::vector<unsigned>& Preparation::own_cpus() const {
  return role_ == Role::initiator ? placement_.initiator : placement_.target;
}

std::unique_ptr<backend::Engine> Preparation::make_engine(std::function<void()> keep_alive) const {
  transport::Needs needs;
  needs.local_bytes = layout_.region_bytes(role_);
  needs.remote_bytes = layout_.region_bytes(backend::other(role_));
  needs.senders = spec_.senders;
  needs.remote_sender_bytes = layout_.sender_bytes(backend::other(role_));
  needs.operation_bytes = share_bytes(spec_, 0);
  needs.footprint_bytes = layout_.footprint_bytes();
  needs.last_cache_bytes = context_.topology.last_cache_bytes(own_cpus());
  needs.shares_memory = share_memory(context_.self, peer_);
  needs.disable_p2p = spec_.disable_p2p;
  needs.peer_environment = peer_.environment;
  needs.keep_alive = std::move(keep_alive);

  const host::ScopedBinding binding(context_.topology, own_cpus());
  return resolution_.route.make_engine({spec_, layout_, context_.topology, role_, own_cpus(),
                                        placement_.oversubscribed,
                                        resolution_.transport.target_polls, std::move(needs)});
}

bool Preparation::fits_issuers_cache() const {
  // What the target reads has left: everything under --verify all, or the line that it polls.
  if (layout_.holds_reference(Role::target)) return false;
  if (spec_.test->pattern == Pattern::ping_pong && !spec_.fence &&
      share_bytes(spec_, 0) <= kernel::kLineBytes) {
    return false;
  }
  const std::uint64_t references =
      layout_.holds_reference(Role::initiator) ? layout_.source_bytes() * spec_.senders : 0;
  return layout_.footprint_bytes() + references <= context_.topology.last_cache_bytes(own_cpus());
}

}  // namespace perftest::run
