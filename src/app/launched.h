// The launch mode of a process that mpirun or srun has started.
#pragma once

#include "app/ranks.h"

namespace perftest::app {

// A job of one rank may instead be a server or a pair that a scheduler has placed. Throws
// UsageError if a larger one asks for such a mode.
bool is_rank_of_job(const Invocation& invocation);

ExitCode as_rank_of_job(const Invocation& invocation, const Ranks& ranks);

}  // namespace perftest::app
