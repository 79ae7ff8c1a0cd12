// The results of --all-pairs for a terminal: a matrix, and the verdict.
#pragma once

#include <string>

#include "output/printer.h"

namespace perftest::output {

// Each result is one of all pairs. For many ranks there is no grid, only the range of the figures,
// the verdicts and the first failures.
std::string matrix_of(const RowResults& results);

}  // namespace perftest::output
