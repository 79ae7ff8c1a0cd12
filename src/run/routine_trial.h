// Finds the fastest of a transport's routines, such as lsa's copies, by timing the row's own
// iterations with each. No clock is read here.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/totals.h"
#include "core/units.h"

namespace perftest::run {

// Call next(), run that stretch with routine(), record() it, and repeat until next() gives nothing.
// routine() is then the choice.
class RoutineTrial {
 public:
  // `pass_iterations` take a sender once through its buffers.
  RoutineTrial(std::uint32_t routines, std::uint64_t pass_iterations);

  std::optional<StretchPlan> next() const;
  std::uint32_t routine() const;
  void record(Seconds time);

 private:
  void calibrate(Seconds time);
  bool is_over() const;

  std::uint64_t pass_iterations_;
  std::vector<std::vector<double>> speeds_;  // iterations a second, by routine and turn
  std::uint64_t count_ = 1;                  // the iterations of a stretch
  bool is_calibrated_ = false;
  // Whether a turn starts with a stretch that is not judged, and whether that stretch has run.
  bool turns_settle_ = false;
  bool has_settled_ = false;
  std::uint32_t turns_ = 0;
  Seconds spent_{};
};

}  // namespace perftest::run
