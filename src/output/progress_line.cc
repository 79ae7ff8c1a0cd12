#include "output/progress_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace perftest::output {

std::string progress_line(const Spec& spec, const RunProgress& standing, const Progress& progress) {
  std::string line = fmt::format("[row {} of {}", standing.done + 1, standing.rows);
  if (standing.done > 0) {
    const auto left = static_cast<std::uint64_t>(
        std::ceil(standing.elapsed.count() / static_cast<double>(standing.done) *
                  static_cast<double>(standing.rows - standing.done)));
    line += fmt::format(", {}:{:02} left", left / 60, left % 60);
  }
  line += fmt::format("] {} {}: ", printable(spec.name),
                      spec.self_sized ? spec.type.name() : format_size(spec.size_bytes));
  if (progress.phase != Phase::timed || progress.iterations == 0) {
    return line.append(name_of(progress.phase));
  }
  const auto iterations = static_cast<double>(progress.iterations);
  if (spec.duration) {
    line += fmt::format("{:.0f}%, ", std::min(100.0, 100 * (progress.elapsed / *spec.duration)));
  } else if (spec.iterations.value_or(0) > 0) {
    line += fmt::format("{:.0f}%, ", 100 * iterations / static_cast<double>(*spec.iterations));
  }
  if (!spec.test->has_transport) return line + fmt::format("{} iterations", progress.iterations);
  line += fmt::format("{} iterations, about ", progress.iterations);
  if (spec.pattern == Pattern::stream) {
    return line + format_bandwidth(iterations * static_cast<double>(iteration_bytes(spec)) /
                                   progress.elapsed.count());
  }
  const double parts = spec.latency_kind() == LatencyKind::half_round_trip ? 2 : 1;
  return line + format_time(progress.elapsed / iterations / parts);
}

}  // namespace perftest::output
