#include "run/resolve.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.h"

namespace perftest::run {
namespace {

const backend::Route* find_route(const backend::Registry& registry, const std::string& backend,
                                 const std::string& transport) {
  for (const backend::Route& route : registry.routes) {
    if (route.backend == backend && route.transport == transport) return &route;
  }
  return nullptr;
}

template <class Component>
const Component& require(const std::vector<Component>& components, const std::string& name,
                         std::string_view noun) {
  const Component* found = find_named(components, name);
  if (found == nullptr || !found->absent.empty()) {
    throw Unavailable(
        fmt::format("{} {} is unavailable: {}", noun, name,
                    found != nullptr ? found->absent : "this build does not know it"));
  }
  return *found;
}

std::string best_transport(const Spec& spec, const backend::Registry& registry,
                           bool shares_memory) {
  for (const TransportInfo& transport : registry.inventory.transports) {
    if (transport.needs_shared_memory && (!shares_memory || spec.disable_p2p)) continue;
    if (transport.absent.empty() && find_route(registry, spec.backend, transport.name) != nullptr) {
      return transport.name;
    }
  }
  throw Unavailable("no transport of this build can reach the peer over a network; see --list");
}

}  // namespace

Resolution resolve(Spec& spec, const backend::Registry& registry, bool shares_memory) {
  const BackendInfo& backend = require(registry.inventory.backends, spec.backend, "backend");
  if (spec.senders > backend.max_senders) {
    throw Unavailable(fmt::format(
        "-T {}:{} makes {} senders at {} level, and backend {} runs at most {}", spec.threads,
        spec.blocks, spec.senders, name_of(spec.level), backend.name, backend.max_senders));
  }
  if (spec.transport == kAutoTransport) {
    spec.transport = best_transport(spec, registry, shares_memory);
  }
  const TransportInfo& transport =
      require(registry.inventory.transports, spec.transport, "transport");
  if (transport.needs_shared_memory && !shares_memory) {
    throw Unavailable(fmt::format(
        "transport {} needs both ranks on one host, under one user and in one container; "
        "use --transport auto",
        transport.name));
  }
  const backend::Route* route = find_route(registry, spec.backend, spec.transport);
  if (route == nullptr) {
    throw Unavailable(
        fmt::format("transport {} does not run on backend {}", transport.name, backend.name));
  }
  if (transport.needs_shared_memory) spec.disable_p2p = false;
  spec.fc_window = std::min(spec.fc_window.value_or(transport.default_fc_window), spec.outstanding);
  return {*route, transport};
}

}  // namespace perftest::run
