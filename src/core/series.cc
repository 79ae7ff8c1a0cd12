#include "core/series.h"

#include <fmt/format.h>

#include <algorithm>

namespace perftest {

void Series::add(const Point& point) {
  if (added_++ % added_for_each_ != 0) {
    points_.back() = joined(points_.back(), point);
    return;
  }
  if (points_.size() == kMostPoints) {
    for (std::size_t i = 0; i < kMostPoints / 2; ++i) {
      points_[i] = joined(points_[2 * i], points_[2 * i + 1]);
    }
    points_.resize(kMostPoints / 2);
    added_for_each_ *= 2;
  }
  points_.push_back(point);
}

// Rates are means over time, and latencies over iterations. Percentiles cannot be averaged, so
// each is the larger of the two.
Point Series::joined(const Point& first, const Point& second) const {
  Point both{first.start_s, second.start_s + second.seconds - first.start_s};
  double weight = second.seconds / (first.seconds + second.seconds);
  if (first.percentiles && second.percentiles) {
    const Percentiles& one = *first.percentiles;
    const Percentiles& other = *second.percentiles;
    const std::uint64_t iterations = one.iterations + other.iterations;
    weight = static_cast<double>(other.iterations) / static_cast<double>(iterations);
    both.percentiles = {iterations,
                        std::max(one.p50, other.p50),
                        std::max(one.p90, other.p90),
                        std::max(one.p99, other.p99),
                        std::max(one.p999, other.p999),
                        std::max(one.max, other.max)};
  }
  both.value = first.value + weight * (second.value - first.value);
  const double firsts_worst = first.worst.value_or(first.value);
  const double seconds_worst = second.worst.value_or(second.value);
  both.worst = is_worse(metric_, firsts_worst, seconds_worst) ? firsts_worst : seconds_worst;
  return both;
}

const Point& worst_point_of(const std::vector<Point>& points, Metric metric) {
  return *std::ranges::min_element(points, [metric](const Point& one, const Point& other) {
    return is_worse(metric, one.worst.value_or(one.value), other.worst.value_or(other.value));
  });
}

std::string format_span(double start_s, double end_s, double every_s) {
  const double step_s = end_s - start_s < every_s / 10 ? end_s - start_s : every_s;
  const int decimals = step_s >= 1 ? 1 : step_s >= 0.1 ? 2 : 3;
  return fmt::format("{0:.{2}f} to {1:.{2}f} s", start_s, end_s, decimals);
}

}  // namespace perftest
