// Estimates and their confidence intervals.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "core/units.h"

namespace perftest {

// The chance that a 95% interval misses.
inline constexpr double kRisk = 0.05;

// Runs or rounds that follow each other share the machine's state, such as its clock rate and its
// other load. So many of them say as much as one independent run. docs/reliability.md has the
// coverage that this gives.
inline constexpr double kRunsPerIndependentRun = 4;

// The value that Student's t exceeds in size with the chance `risk`. `degrees` may be infinite.
double student_t(double degrees, double risk = kRisk);

double mean_of(std::span<const double> values);
// Needs at least one value. If there are two middle values, this is the upper one.
double upper_median_of(std::vector<double> values);
// The sample variance, which needs at least two values.
double variance_of(std::span<const double> values);

// The error of an estimate.
struct Uncertainty {
  double variance = 0;  // may be infinite
  // The degrees of freedom. Infinite for a variance that is assumed, and not measured.
  double degrees = std::numeric_limits<double>::infinity();

  // Half the width of the interval that misses with the chance `risk`.
  double margin(double risk = kRisk) const;
};

// For the sum or the difference of two independent estimates.
Uncertainty operator+(const Uncertainty& one, const Uncertainty& other);

struct Estimate {
  double value = 0;
  Uncertainty error{};
};

// The mean of two or more values, without their lowest and highest fifth.
Estimate trimmed_mean_of(std::vector<double> values);

struct Segment {
  std::uint64_t iterations = 0;
  Seconds time{};
};

Segment sum_of(std::span<const Segment> segments);

// The 95% confidence interval of the time per iteration runs from the estimate / exp(margin) to the
// estimate * exp(margin). The segments are taken to be independent. Returns nothing for fewer than
// two.
std::optional<double> margin_of(std::span<const Segment> segments);

// The same for the rounds of --repeat, which are not independent.
std::optional<double> margin_of_rounds(std::span<const Segment> rounds);

// A row whose margin is wider is noted `unstable`.
inline constexpr double kUnstableMargin = 0.05;

// The interval of one run comes from at most so many.
inline constexpr std::size_t kMostSegments = 8;

// Consecutive segments of one run, in bounded memory.
class Segments {
 public:
  void add(Segment segment);

  std::uint64_t count() const { return count_; }

  // Neighbouring segments are correlated, so this joins them into a few long ones first.
  std::optional<double> margin() const;

  // The run as at most so many segments, of about equal counts.
  std::vector<Segment> joined(std::size_t most) const;

 private:
  std::vector<Segment> segments_;
  std::uint64_t count_ = 0;
};

}  // namespace perftest
