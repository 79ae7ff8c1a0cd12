// The headline figure: the one by which a result is judged and drawn.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perftest {

struct Record;

enum class Metric : std::uint8_t { latency, bandwidth, message_rate, flop_rate };

// Where a result's JSON has the figure, as `interval.metric` says.
std::string_view key_of(Metric metric);

// The metric that has that key, if this release has one.
std::optional<Metric> find_metric(std::string_view key);

// Whether `one` is a worse figure than `other`.
constexpr bool is_worse(Metric metric, double one, double other) {
  return metric == Metric::latency ? one > other : one < other;
}

// Such as "mean latency".
std::string_view title_of(Metric metric);

// With its unit. The value is in the unit of the metric's key: microseconds, or bytes, messages or
// flops a second.
std::string format_figure(Metric metric, double value);

struct Range {
  double low = 0;
  double high = 0;

  bool operator==(const Range&) const = default;
};

struct Headline {
  Metric metric;
  double value;  // in the unit of the metric's key
  std::optional<Range> interval;

  bool operator==(const Headline&) const = default;
};

// Whether ratios and logarithms of the figure are finite.
inline bool is_plausible(double figure) { return figure > 1e-30 && figure < 1e30; }

// Which of the record's figures is its headline, going by those that it has.
Metric metric_of(const Record& record);

// False for a result that shows the values that its ranks read: such a test is not about speed.
bool is_judged_by_speed(const Record& record);

// Nothing for a result that is not ok, is not judged by speed, or has no plausible figure.
std::optional<Headline> headline_of(const Record& record);

// Such as "1.500 us ±2.1%", by the interval's longer side.
std::string format_headline(const Headline& headline);

}  // namespace perftest
