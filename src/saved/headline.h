// The one figure by which a row is judged and drawn.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/metric.h"
#include "saved/document.h"

namespace perftest::saved {

std::string_view title_of(Metric metric);                // for people
std::string format_figure(Metric metric, double value);  // in the unit of the metric's key

struct Headline {
  Metric metric;
  double value;  // in the unit of the metric's key
  std::optional<Interval> interval;

  bool operator==(const Headline&) const = default;
};

// Whether ratios and logarithms of it are finite.
inline bool is_plausible(double figure) { return figure > 1e-30 && figure < 1e30; }

// Nothing for a row that is not ok, is not timed, or has no plausible figure.
std::optional<Headline> headline_of(const Row& row);

// Such as "1.500 us ±2.1%", by the interval's longer side.
std::string format_headline(const Headline& headline);

}  // namespace perftest::saved
