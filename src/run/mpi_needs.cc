#include "run/mpi_needs.h"

#include <algorithm>

#include "workload/routes.h"

namespace perftest::run {

bool uses_mpi(const device::Registry& registry, const Spec& spec) {
  return std::ranges::any_of(registry.inventory.transports, [&](const TransportInfo& transport) {
    if (transport.launcher.empty()) return false;
    const device::Route* route =
        workload::find_route(registry, transport.name, spec, Role::initiator);
    if (route == nullptr || spec.transport == transport.name) return route != nullptr;
    return spec.transport == kAutoTransport && workload::auto_may_choose(*route, spec);
  });
}

bool can_do_without_mpi(const device::Registry& registry, const Spec& spec) {
  if (spec.transport != kAutoTransport) return false;
  return std::ranges::any_of(registry.inventory.transports, [&](const TransportInfo& transport) {
    const device::Route* route =
        workload::find_route(registry, transport.name, spec, Role::initiator);
    return transport.launcher.empty() && route != nullptr &&
           workload::auto_may_choose(*route, spec);
  });
}

control::MpiNeeds mpi_needs(const device::Registry& registry, const cli::Plan* plan, int ranks) {
  control::MpiNeeds needs;
  if (plan == nullptr) {
    for (const auto& [name, library] : registry.mpi_libraries) needs.libraries[name] = 1;
    return needs;
  }
  for (const Row& row : plan->rows) {
    const Spec& spec = row.spec;
    if (!spec.refusal.empty() || !uses_mpi(registry, spec)) continue;
    needs.has_rows = true;
    if (spec.test->participants != Participants::all) {
      needs.threaded |= spec.senders > 1 || ranks == 1 || spec.pairing == Pairing::itself;
    }
    const auto library = registry.mpi_libraries.find(spec.transport);
    if (library == registry.mpi_libraries.end()) continue;
    std::uint64_t& bytes = needs.libraries[spec.transport];
    bytes = std::max(bytes, library->second.bytes_for(spec, ranks));
  }
  return needs;
}

}  // namespace perftest::run
