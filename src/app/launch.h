// The launch modes: how the two ranks come to exist and find each other.
#pragma once

#include <optional>

#include "app/console.h"
#include "backend/registry.h"
#include "bootstrap/launcher.h"
#include "cli/command_line.h"
#include "core/errors.h"

namespace perftest::app {

struct Invocation {
  const cli::CommandLine& line;
  const backend::Registry& registry;
  std::optional<bootstrap::Launcher> launcher;
  Console& console;
};

// Runs the tests in whichever mode the command line and the launcher call for.
ExitCode launch(const Invocation& invocation);

// Shows the rows that launch() would run.
ExitCode dry_run(const Invocation& invocation);

}  // namespace perftest::app
