// What every action of the program starts from.
#pragma once

#include <optional>

#include "app/console.h"
#include "cli/command_line.h"
#include "control/launcher.h"
#include "device/registry.h"

namespace perftest::app {

struct Invocation {
  const cli::CommandLine& line;
  const device::Registry& registry;
  std::optional<control::Launcher> launcher;
  Console& console;
};

}  // namespace perftest::app
