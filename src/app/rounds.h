// The loop over a plan's rows, once for each round of --repeat.
#pragma once

#include <cstdint>

#include "app/result_collector.h"
#include "cli/plan.h"
#include "run/coordinator.h"

namespace perftest::app {

// Each result goes to the collector as it is finished, and again with each further round.
void run_rounds(control::EventLoop& loop, run::Coordinator& coordinator, const cli::Plan& plan,
                std::uint32_t rounds, ResultCollector& results);

}  // namespace perftest::app
