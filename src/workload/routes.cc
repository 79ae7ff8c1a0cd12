#include "workload/routes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/errors.h"
#include "core/text.h"

namespace perftest::workload {
namespace {

bool suits(const device::Route& route, const Spec& spec, Role role) {
  return spec.test->has_transport && route.on_gpu == spec.side(role).issues_on_gpu() &&
         is_in(spec.command(), route.commands) &&
         (spec.test->collective ? route.collectives.contains(spec.test->name)
                                : !route.has_only_collectives);
}

std::string why_collective_unsupported(const device::Collective& collective,
                                       const device::RouteQuery& query) {
  const Spec& spec = query.spec;
  if (spec.in_place && collective.in_place == device::InPlace::never) {
    return fmt::format("it has no {} in place", spec.test->name);
  }
  if (spec.in_place && collective.in_place == device::InPlace::unchecked &&
      spec.verify != Verify::off) {
    return fmt::format("it has no {} in place with a defined result; --verify off times it anyway",
                       spec.test->name);
  }
  if (spec.with_counts && !collective.has_counts) return "it has no form --with-counts";
  if (spec.graph && !collective.has_graphs) return "its calls cannot be captured for --graph";
  return collective.why_unsupported ? collective.why_unsupported(spec, query.ranks) : "";
}

// Empty if the transport can run the row.
std::string why_unsupported(const device::Registry& registry, const std::string& transport,
                            Role role, const device::RouteQuery& query) {
  const TransportInfo* info = find_named(registry.inventory.transports, transport);
  if (info == nullptr) return "this build does not know it";
  if (!info->absent.empty()) return info->absent;
  const Spec& spec = query.spec;
  const device::Route* route = find_route(registry, transport, spec, role);
  if (route == nullptr && (info->host_issues || spec.test->collective)) {
    return spec.side(role).issues_on_gpu()
               ? "no kernel issues its operations, so leave -L, -T and --split out"
               : fmt::format("it has no {}", spec.test->name);
  }
  if (route == nullptr) {
    return fmt::format("it has no {} on backend {}", spec.test->name, spec.side(role).backend);
  }
  if (spec.initiator.issues_on_gpu() != spec.target.issues_on_gpu() && !route->has_helper) {
    return "it does not join a CPU to a GPU";
  }
  std::string why = route->why_unsupported ? route->why_unsupported(query) : "";
  if (!why.empty() || !spec.test->collective) return why;
  return why_collective_unsupported(route->collectives.at(spec.test->name), query);
}

// The best first.
std::vector<std::string> candidates_for_auto(const device::Registry& registry, Role role,
                                             const device::RouteQuery& query) {
  std::multimap<int, std::string> ranked;
  for (const device::Route& route : registry.routes) {
    if (auto_may_choose(route, query.spec) && suits(route, query.spec, role) &&
        why_unsupported(registry, route.transport, role, query).empty()) {
      ranked.emplace(route.preference.value(), route.transport);
    }
  }
  std::vector<std::string> names;
  names.reserve(ranked.size());
  for (const auto& [preference, name] : ranked) names.push_back(name);
  return names;
}

std::string explain_no_transport(const device::Registry& registry, Role role,
                                 const device::RouteQuery& query) {
  const Spec& spec = query.spec;
  const auto has_test = [&](const device::Route& route) { return suits(route, spec, role); };
  if (spec.side(role).issues_on_gpu() && std::ranges::none_of(registry.routes, has_test)) {
    return fmt::format("no transport runs {} from a GPU, so leave -L and -T out, or -a",
                       spec.test->name);
  }
  std::vector<std::string> reasons;
  if ((spec.uses_gpu() || spec.test->collective) && spec.transport == kAutoTransport) {
    for (const device::Route& route : registry.routes) {
      if (!has_test(route) || !auto_may_choose(route, spec)) continue;
      reasons.push_back(route.transport + ": " +
                        why_unsupported(registry, route.transport, role, query));
    }
  }
  if (spec.test->collective && spec.disable_p2p && spec.transport == kAutoTransport) {
    reasons.emplace_back(
        "--disable-p2p, or MORI_DISABLE_P2P, keeps auto from the libraries that choose their own "
        "path, so name one with --transport");
  }
  if (reasons.empty()) return "no transport of this build can run this row; see --list";
  return fmt::format("no transport can run this row ({})", join(reasons, "; "));
}

// Names only what can run the row.
std::string advise_another(const device::Registry& registry, Role role,
                           const device::RouteQuery& query) {
  const Spec& spec = query.spec;
  std::vector<std::string> names;
  for (const device::Route& route : registry.routes) {
    if (suits(route, spec, role) &&
        why_unsupported(registry, route.transport, role, query).empty()) {
      names.push_back(route.transport);
    }
  }
  if (!candidates_for_auto(registry, role, query).empty()) {
    // A route whose host thread does the posting works on any GPU, and so is named too.
    std::erase_if(names, [&](const std::string& name) {
      const device::Route& route = *find_route(registry, name, spec, role);
      return !route.on_gpu || !route.has_helper;
    });
    names.emplace_back(kAutoTransport);
  }
  // Only a row that may call MPI runs where MPI is, so here the other transports cannot be asked.
  if (names.empty() && spec.test->collective) {
    for (const device::Route& route : registry.routes) {
      if (route.transport != spec.transport && suits(route, spec, role) &&
          auto_may_choose(route, spec) && query.job == nullptr &&
          !registry.inventory.find_transport(route.transport)->launcher.empty()) {
        names.push_back(route.transport);
      }
    }
  }
  return names.empty() ? explain_no_transport(registry, role, query)
                       : "try --transport " + join(names, " or ");
}

}  // namespace

bool auto_may_choose(const device::Route& route, const Spec& spec) {
  if (route.needs_gpu_memory && !spec.uses_gpu()) return false;
  const auto collective = route.collectives.find(spec.test->name);
  if (collective != route.collectives.end() && collective->second.needs_naming) return false;
  return route.preference && !(route.is_p2p && spec.disable_p2p);
}

const device::Route* find_route(const device::Registry& registry, const std::string& transport,
                                const Spec& spec, Role role) {
  for (const device::Route& route : registry.routes) {
    if (route.transport == transport && suits(route, spec, role)) return &route;
  }
  return nullptr;
}

std::vector<std::string> usable_transports(const device::Registry& registry, Role role,
                                           const device::RouteQuery& query) {
  const Spec& spec = query.spec;
  if (spec.transport != kAutoTransport) {
    const std::string why = why_unsupported(registry, spec.transport, role, query);
    if (why.empty()) return {spec.transport};
    throw Unavailable(fmt::format("transport {} is unavailable: {}; {}", spec.transport, why,
                                  advise_another(registry, role, query)));
  }

  std::vector<std::string> names = candidates_for_auto(registry, role, query);
  if (names.empty()) throw Unavailable(explain_no_transport(registry, role, query));
  return names;
}

Resolution resolution_over(const device::Route& route, const Spec& spec, std::uint32_t lanes) {
  return {.transport = route.transport,
          .size_bytes = spec.size_bytes,
          .senders = count_senders(spec, lanes),
          .threads = block_threads(spec, lanes),
          .blocks = spec.blocks,
          .level = spec.level,
          .split = spec.split,
          .fc_window = std::min(spec.fc_window.value_or(route.default_fc_window), spec.outstanding),
          .has_channels = route.has_channels,
          .disable_p2p = spec.disable_p2p && !route.is_p2p};
}

std::chrono::nanoseconds longest_call(const device::Route& route, double bytes) {
  constexpr double kSlowestBytesPerS = 100e6 / 8;
  if (!route.blocks_in_library) return {};
  return std::chrono::duration_cast<std::chrono::nanoseconds>(
      Seconds(std::min(bytes / kSlowestBytesPerS, 3600.0)));
}

Spec resolved(Spec spec, const Resolution& resolution) {
  spec.transport = resolution.transport;
  if (spec.self_sized) spec.pieces = {resolution.size_bytes};
  spec.size_bytes = resolution.size_bytes;
  spec.senders = resolution.senders;
  if (spec.self_shaped) {
    spec.threads = resolution.threads;
    spec.blocks = resolution.blocks;
    spec.level = resolution.level;
    spec.split = resolution.split;
  }
  spec.fc_window = resolution.fc_window;
  if (!resolution.has_channels) spec.channels = 1;
  spec.disable_p2p = resolution.disable_p2p;
  return spec;
}

}  // namespace perftest::workload
