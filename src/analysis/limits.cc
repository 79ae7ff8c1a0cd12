#include "analysis/limits.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "core/text.h"
#include "core/units.h"

namespace perftest::analysis {

namespace {

std::string shortfall_of(const PointFigures& figures, const Limits& limits) {
  std::vector<std::string> missed;
  const auto judge_rate = [&](std::string_view figure, std::optional<double> rate,
                              std::string_view option, std::optional<double> least) {
    if (!least || !rate || *rate >= *least) return;
    missed.push_back(fmt::format("the {}, {}, is below {} {}", figure, format_bandwidth(*rate),
                                 option, format_bandwidth(*least)));
  };
  const auto judge_latency = [&](std::string_view figure, double us, std::string_view option,
                                 std::optional<std::chrono::nanoseconds> most) {
    const std::chrono::duration<double, std::micro> latency(us);
    if (!most || latency <= *most) return;
    missed.push_back(fmt::format("the {} latency, {}, is above {} {}", figure, format_time(latency),
                                 option, format_time(*most)));
  };
  judge_rate("bandwidth", figures.bytes_per_s, "--min-bw", limits.min_bytes_per_s);
  judge_rate("bus bandwidth", figures.bus_bytes_per_s, "--min-busbw", limits.min_bus_bytes_per_s);
  if (figures.latency_us) {
    judge_latency("mean", figures.latency_us->mean, "--max-lat", limits.max_latency);
    judge_latency("p99", figures.latency_us->p99, "--max-p99", limits.max_p99);
  }
  return join(missed, "; ");
}

}  // namespace

Limits limits_of(const Spec& spec) {
  return {spec.min_bytes_per_s, spec.max_latency, spec.min_bus_bytes_per_s, spec.max_p99};
}

std::string limits_missed(const Record& record, const Limits& limits) {
  if (!record.is_ok()) return {};
  return shortfall_of(
      {{}, record.bandwidth_bytes_per_s, record.busbw_bytes_per_s, record.latency_us}, limits);
}

SeriesJudge::SeriesJudge(const Spec& spec)
    : limits_(limits_of(spec)),
      metric_(metric_of(spec)),
      every_s_(Seconds(spec.every.value()).count()) {}

std::string SeriesJudge::add(const PointFigures& figures) {
  constexpr std::size_t kMostListed = 5;
  const Point& point = figures.point;
  std::string text = shortfall_of(figures, limits_);
  const bool goes_on = std::exchange(is_missing_, !text.empty());
  if (!is_missing_) return text;

  const Miss miss{point.start_s, point.start_s + point.seconds, point.value, text};
  if (!goes_on && first_misses_.size() < kMostListed) {
    first_misses_.push_back(miss);
  } else if (!goes_on) {
    ++later_misses_;
    last_start_s_ = point.start_s;
  } else if (Miss& last = first_misses_.back(); later_misses_ == 0) {
    last.end_s = miss.end_s;
    if (is_worse(metric_, miss.worst, last.worst))
      last = {last.start_s, miss.end_s, miss.worst, text};
  }
  return text;
}

std::string SeriesJudge::misses() const {
  std::vector<std::string> parts;
  parts.reserve(first_misses_.size() + 1);
  for (const Miss& miss : first_misses_) {
    parts.push_back(
        fmt::format("from {}, {}", format_span(miss.start_s, miss.end_s, every_s_), miss.text));
  }
  if (later_misses_ > 0) {
    parts.push_back(fmt::format("and {}, the last at {:.1f} s",
                                count_of(later_misses_, "more time"), last_start_s_));
  }
  return join(parts, "; ");
}

}  // namespace perftest::analysis
