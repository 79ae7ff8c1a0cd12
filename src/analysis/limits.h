// Judges a result by --min-bw, --min-busbw, --max-lat and --max-p99.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "core/record.h"
#include "core/series.h"

namespace perftest::analysis {

struct Limits {
  std::optional<double> min_bytes_per_s{};
  std::optional<std::chrono::nanoseconds> max_latency{};  // of the mean
  std::optional<double> min_bus_bytes_per_s{};
  std::optional<std::chrono::nanoseconds> max_p99{};
};

Limits limits_of(const Spec& spec);

// Judges the points of a series as they come, in bounded memory.
class SeriesJudge {
 public:
  // `spec` has --every.
  explicit SeriesJudge(const Spec& spec);

  // Returns how the point falls short; empty if it does not.
  std::string add(const PointFigures& figures);

  // When the series fell short, as text for `limit_missed`. Empty if it never did.
  std::string misses() const;

 private:
  // Consecutive points that all miss a limit.
  struct Miss {
    double start_s;
    double end_s;
    double worst;      // of their values
    std::string text;  // of that point
  };

  Limits limits_;
  Metric metric_;
  double every_s_;
  std::vector<Miss> first_misses_;
  std::size_t later_misses_ = 0;
  double last_start_s_ = 0;
  bool is_missing_ = false;
};

// How the result falls short, as text for `limit_missed`. Empty if it does not, or is not ok.
std::string limits_missed(const Record& record, const Limits& limits);

}  // namespace perftest::analysis
