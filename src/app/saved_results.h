// --compare and --report.
#pragma once

#include "app/console.h"
#include "cli/options.h"
#include "core/errors.h"

namespace perftest::app {

// Each throws UsageError for a file that it cannot use.
ExitCode compare_files(const cli::RunOptions& options, Console& console);
ExitCode write_report(const cli::RunOptions& options);

}  // namespace perftest::app
