// A registry whose GPUs are LaneRuntimes, with a model of UCX beneath ucp and ibgda.
#pragma once

#include <string_view>

#include "support/lane_runtime.h"
#include "support/model_transport.h"
#include "support/two_ranks.h"
#include "support/ucx_model.h"

namespace perftest::test {

struct Simulation {
  Simulation();

  Record run(std::string_view line, const Adjust& adjust = {}) const {
    return run_row(line, registry, adjust);
  }

  LaneRuntime cuda{32};
  LaneRuntime hip{64};
  Model network;  // under transport model_proxy
  UcxModel ucx;
  device::Registry registry;
};

}  // namespace perftest::test
