// The mean of a series and how well it is known, in constant memory.
#pragma once

#include <cstdint>

namespace perftest {

class RunningMean {
 public:
  void add(double value);

  std::uint64_t count() const { return count_; }

  // Half the width of the mean's 95% confidence interval, as a fraction of the mean. Infinite
  // until there are two values.
  double relative_half_width() const;

 private:
  std::uint64_t count_ = 0;
  double mean_ = 0;
  double squared_deviations_ = 0;
};

}  // namespace perftest
