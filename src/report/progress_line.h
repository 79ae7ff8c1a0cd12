// The one line that shows a running row on a terminal.
#pragma once

#include <cstddef>
#include <string>

#include "core/progress.h"
#include "core/spec.h"

namespace perftest::report {

// `row` counts from 0.
std::string progress_line(const Spec& spec, std::size_t row, std::size_t rows,
                          const Progress& progress);

}  // namespace perftest::report
