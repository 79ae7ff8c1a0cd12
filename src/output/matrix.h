// The results of --all-pairs for a terminal: a matrix, and the verdict.
#pragma once

#include <string>

#include "core/result.h"

namespace perftest::output {

// Of many ranks it gives only the range, the verdicts and the first failures.
std::string matrix_of(const Outcome& outcome);

}  // namespace perftest::output
