// Facts about this host and process, for the peer and for the results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/result.h"
#include "host/topology.h"

namespace perftest::host {

// `cpus` are those that the rank may use. The libraries are left for the caller to fill in.
HostInfo describe(const Topology& topology, int rank, std::vector<unsigned> cpus);

std::optional<std::string> environment_variable(const char* name);

}  // namespace perftest::host
