// The one line that shows a running row on a terminal.
#pragma once

#include <cstddef>
#include <string>

#include "core/progress.h"
#include "core/spec.h"

namespace perftest::output {

// How far the whole run has got. With --repeat, each round of a row counts.
struct RunProgress {
  std::size_t done = 0;
  std::size_t rows = 0;
  Seconds elapsed{};  // in the rounds that are done
};

std::string progress_line(const Spec& spec, const RunProgress& run, const Progress& progress);

// Nothing unless the row is in a warm-up of -w iterations.
std::optional<Seconds> warm_up_left(const Spec& spec, const Progress& progress);
// For a log, which has no progress line.
std::string long_warm_up_line(const Spec& spec, Seconds left);

}  // namespace perftest::output
