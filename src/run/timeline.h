// Which phase a row is in, for messages, --trace and GPU vendors' profilers.
#pragma once

#include <chrono>
#include <deque>
#include <string>
#include <vector>

#include "core/progress.h"
#include "core/trace.h"
#include "host/range.h"

namespace perftest::run {

// Only the thread that runs the row calls it, and never while the clock runs.
class Timeline {
 public:
  Timeline(int rank, const std::string& row, bool traced);

  Phase phase() const { return phase_; }
  void enter(Phase phase);

  void start_stretch(std::uint64_t iterations);
  void end_stretch();

  // Closes what is open.
  std::vector<TraceSpan> finish();

 private:
  void open(const std::string& name, std::uint64_t iterations = 0);
  void close_down_to(std::size_t depth);

  int rank_;
  bool traced_;
  Phase phase_ = Phase::set_up;
  std::vector<TraceSpan> open_;  // the row, its phase and its stretch
  std::deque<host::Range> ranges_;
  std::vector<TraceSpan> closed_;
};

}  // namespace perftest::run
