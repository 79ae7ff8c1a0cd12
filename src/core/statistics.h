// How well a pace is known, from the batches of iterations that it was measured over.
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

// The 95% confidence interval of the time that an iteration takes is its estimate times and
// divided by exp(margin). The batches are taken to be independent. Nothing for too few.
std::optional<double> margin_of(std::span<const Segment> segments);

// A row whose margin is wider is noted `unstable`.
inline constexpr double kUnstableMargin = 0.05;

// Consecutive batches of one run, in bounded memory.
class Segments {
 public:
  void add(Segment segment);

  std::uint64_t count() const { return count_; }

  // Neighbours are correlated, so this joins them into a few long batches first.
  std::optional<double> margin() const;

 private:
  std::vector<Segment> joined(std::size_t most) const;

  std::vector<Segment> segments_;
  std::uint64_t count_ = 0;
};

}  // namespace perftest
