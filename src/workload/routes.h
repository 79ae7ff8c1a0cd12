// From the transport that a Spec asks for to the route that will run it.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "core/resolution.h"
#include "device/registry.h"

namespace perftest::workload {

// The transports that could run the row on this rank, best first: the one that it names, or all
// that `auto` may choose. Throws Unavailable, with the reason, if there is none.
std::vector<std::string> usable_transports(const device::Registry& registry, Role role,
                                           const device::RouteQuery& query);

bool auto_may_choose(const device::Route& route, const Spec& spec);

// Null if the build has none.
const device::Route* find_route(const device::Registry& registry, const std::string& transport,
                                const Spec& spec, Role role);

// What follows from running the row over `route`, on a backend with warps of `lanes`.
Resolution resolution_over(const device::Route& route, const Spec& spec, std::uint32_t lanes);

// How long a call of the route's library may take over `bytes` without showing progress, on the
// slowest of networks.
std::chrono::nanoseconds longest_call(const device::Route& route, double bytes);

// The row as it will run, for the code that lays out buffers and launches kernels.
Spec resolved(Spec spec, const Resolution& resolution);

}  // namespace perftest::workload
