// The points of --every, in bounded memory.
#pragma once

#include <vector>

#include "core/metric.h"
#include "core/record.h"

namespace perftest {

// One point of a series, with the figures that a limit may be set on.
struct PointFigures {
  Point point;
  std::optional<double> bytes_per_s{};
  std::optional<double> bus_bytes_per_s{};
  std::optional<LatencyFigures> latency_us{};
};

// When the series is full, each two neighbours become one point, and later points are as long.
class Series {
 public:
  static constexpr std::size_t kMostPoints = 2048;

  explicit Series(Metric metric) : metric_(metric) {}

  void add(const Point& point);
  const std::vector<Point>& points() const { return points_; }

 private:
  Point joined(const Point& first, const Point& second) const;

  Metric metric_;
  std::vector<Point> points_;
  std::uint64_t added_ = 0;
  std::uint64_t added_for_each_ = 1;
};

// The worst figure among all the intervals that the points stand for. There is at least one point.
const Point& worst_point_of(const std::vector<Point>& points, Metric metric);

// Such as "4.0 to 4.5 s", with as many decimals as an interval of `every_s` needs.
std::string format_span(double start_s, double end_s, double every_s);

}  // namespace perftest
