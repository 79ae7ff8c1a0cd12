// What a rank does once it has found the others: lead through a plan, or follow.
#pragma once

#include <functional>

#include "app/result_collector.h"
#include "cli/plan.h"
#include "run/session.h"

namespace perftest::app {

// Gives every row of the plan a result, whatever happens, and dismisses the other ranks. If it is
// `launched`, an interrupt ends the process before the launcher would.
ExitCode lead(run::Session& session, const cli::RunOptions& options, const cli::Plan& plan,
              ResultCollector& output, Console& console, bool launched);

// Runs the leader's rows and returns its exit code. `on_result` may be empty; `own` are a server's
// settings. Throws PeerLost.
ExitCode follow(run::Session& session, const Inventory& inventory,
                const std::function<void(const Result&)>& on_result, const cli::Settings& own = {});

}  // namespace perftest::app
