// From the transport that a Spec asks for to the route that will run it.
#pragma once

#include <string>
#include <vector>

#include "device/registry.h"

namespace perftest::run {

// The transports that could run the row on this rank, best first: the one that it names, or all
// that `auto` may choose. Throws Unavailable, with the reason, if there is none.
std::vector<std::string> candidates(const device::Registry& registry, Role role,
                                    const device::RouteQuery& query);

// Null if the build has none.
const device::Route* find_route(const device::Registry& registry, const std::string& transport,
                                const Spec& spec, Role role);

// Fills in what depends on the route, and clears what it has no use for.
void adopt(Spec& spec, const device::Route& route);

}  // namespace perftest::run
