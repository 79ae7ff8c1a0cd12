// The report's plots, as inline SVG. All labels are plain text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/metric.h"
#include "core/record.h"

namespace perftest::output::html {

// The style sheet has this many colours for lines.
inline constexpr std::size_t kMostCurves = 8;

inline constexpr std::size_t kMostStrips = 32;

struct Curve {
  std::string label;
  std::map<std::uint64_t, Headline> points;  // by size, which is not 0
};

// Figures against size, with a band for the intervals and a legend.
std::string draw_curves(Metric metric, std::span<const Curve> curves);

// A series against time, with a line for its figure and for each percentile. It has points.
std::string draw_series(Metric metric, std::span<const Point> points);

struct Mark {
  std::string_view name;
  double value;
};

// One line of a plot: a bar over `extent`, with marks on it and `figure` at its end.
struct Strip {
  std::string label;
  Range extent;
  std::vector<Mark> marks;
  std::string figure;
};

// The strips all have marks of the same names, in the same order.
std::string draw_strips(Metric metric, std::span<const Strip> strips);
// The same for ratios, with 1 in the middle.
std::string draw_ratios(std::span<const Strip> strips);

// A card around a plot.
std::string frame(std::string_view title, std::string_view subtitle, std::string_view plot,
                  bool is_wide = false);

}  // namespace perftest::output::html
