#include "report/progress_line.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace perftest::report {

std::string progress_line(const Spec& spec, std::size_t row, std::size_t rows,
                          const Progress& progress) {
  std::string line = fmt::format("[{}/{}] {} {}: ", row + 1, rows, printable(spec.name),
                                 format_size(spec.size_bytes));
  if (progress.phase != Phase::timed || progress.iterations == 0) {
    return line.append(name_of(progress.phase));
  }
  const auto iterations = static_cast<double>(progress.iterations);
  if (spec.duration) {
    line += fmt::format("{:.0f}%, ", std::min(100.0, 100 * (progress.elapsed / *spec.duration)));
  } else if (spec.iterations.value_or(0) > 0) {
    line += fmt::format("{:.0f}%, ", 100 * iterations / static_cast<double>(*spec.iterations));
  }
  line += fmt::format("{} iterations, about ", progress.iterations);
  if (spec.test->pattern == Pattern::stream) {
    return line + format_bandwidth(iterations * static_cast<double>(iteration_bytes(spec)) /
                                   progress.elapsed.count());
  }
  const double parts = spec.test->latency_kind == LatencyKind::half_round_trip ? 2 : 1;
  return line + format_time(progress.elapsed / iterations / parts);
}

}  // namespace perftest::report
