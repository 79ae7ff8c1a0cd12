// --dry-run.
#pragma once

#include "app/invocation.h"
#include "core/errors.h"

namespace perftest::app {

// Shows the rows that launch() would run.
ExitCode dry_run(const Invocation& invocation);

}  // namespace perftest::app
