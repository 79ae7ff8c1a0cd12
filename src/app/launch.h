// The launch modes: how the two ranks come to exist and find each other.
#pragma once

#include "app/invocation.h"
#include "core/errors.h"

namespace perftest::app {

// Runs the tests in whichever mode the command line and the launcher call for.
ExitCode launch(const Invocation& invocation);

}  // namespace perftest::app
