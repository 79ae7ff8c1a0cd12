// Facts about this host and process, for the peer and for the results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/system.h"
#include "host/topology.h"

namespace perftest::host {

// `cpus` are those that the rank may use. Of the environment, only the variables whose names start
// with one of `tuning_variables` are kept. The libraries are left for the caller to fill in.
HostInfo describe(const Topology& topology, int rank, std::vector<unsigned> cpus,
                  const std::vector<std::string_view>& tuning_variables);

std::optional<std::string> environment_variable(const char* name);

}  // namespace perftest::host
