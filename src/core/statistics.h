// The confidence interval of the time per iteration, from the segments of a run.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/units.h"

namespace perftest {

struct Segment {
  std::uint64_t iterations = 0;
  Seconds time{};
};

Segment sum_of(std::span<const Segment> segments);

// The 95% confidence interval of the time per iteration runs from the estimate / exp(margin) to the
// estimate * exp(margin). The segments are taken to be independent. Returns nothing for fewer than
// two.
std::optional<double> margin_of(std::span<const Segment> segments);

// A row whose margin is wider is noted `unstable`.
inline constexpr double kUnstableMargin = 0.05;

// Consecutive segments of one run, in bounded memory.
class Segments {
 public:
  void add(Segment segment);

  std::uint64_t count() const { return count_; }

  // Neighbouring segments are correlated, so this joins them into a few long ones first.
  std::optional<double> margin() const;

 private:
  std::vector<Segment> joined(std::size_t most) const;

  std::vector<Segment> segments_;
  std::uint64_t count_ = 0;
};

}  // namespace perftest
