#include "output/progress_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace perftest::output {

namespace {

std::string minutes_and_seconds(Seconds time) {
  const auto whole = static_cast<std::uint64_t>(std::ceil(std::min(time.count(), 1e15)));
  return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

}  // namespace

std::optional<Seconds> warm_up_left(const Spec& spec, const Progress& progress) {
  const std::uint64_t all = spec.warmup_iterations.value_or(0);
  if (progress.phase != Phase::warm_up || spec.longest_warmup || progress.iterations == 0 ||
      progress.iterations >= all) {
    return {};
  }
  return progress.elapsed / static_cast<double>(progress.iterations) *
         static_cast<double>(all - progress.iterations);
}

std::string long_warm_up_line(const Spec& spec, Seconds left) {
  return fmt::format(
      "{}, {}: the warm-up of -w {} has about {} left; without -w it takes about 20 ms", spec.name,
      format_size(spec.size_bytes), spec.warmup_iterations.value_or(0), minutes_and_seconds(left));
}

std::string progress_line(const Spec& spec, const RunProgress& run, const Progress& progress) {
  std::string line = fmt::format("[row {} of {}", run.done + 1, run.rows);
  if (run.done > 0) {
    const Seconds each = run.elapsed / static_cast<double>(run.done);
    line += fmt::format(", {} left",
                        minutes_and_seconds(each * static_cast<double>(run.rows - run.done)));
  }
  line += fmt::format("] {} {}: ", printable(spec.name),
                      spec.self_sized ? spec.type.name() : format_size(spec.size_bytes));
  if (const std::optional<Seconds> left = warm_up_left(spec, progress)) {
    return line + fmt::format("warm-up, {} left", minutes_and_seconds(*left));
  }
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
