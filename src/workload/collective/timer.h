// Times the calls of a collective on one rank.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "device/cpu/group.h"
#include "device/reports.h"
#include "kernel/histogram.h"
#include "workload/collective/buffers.h"

namespace perftest::workload {

// A sample is a group of calls: one alone or, under --pipelined, several. An untimed barrier comes
// between two samples, but for --with-counts and for the test of the barrier itself.
class CollectiveTimer {
 public:
  // The arguments outlive this.
  CollectiveTimer(const Setup& setup, const Spec& spec, device::CollectiveCall& call,
                  CollectiveBuffers& buffers);

  // The first call starts warm-up, and the second the timed run.
  void reset();

  // Under --verify all, throws if a result was wrong. All ranks finish the stretch first, so none
  // is left waiting inside the library.
  StretchResult run(const kernel::Stretch& stretch);

  Distribution latencies() const;
  Distribution take_recent_latencies();
  const RankTimes& times() const { return times_; }

 private:
  std::uint64_t next_group(std::uint64_t left, bool ends_run) const;
  std::uint64_t time_group(std::uint64_t count, bool is_checked, bool starts_together);
  void time_calls(const kernel::Stretch& stretch);
  void time_unhindered_calls(std::uint64_t count);
  Seconds time_off_cpu() const;

  Monitor& monitor_;
  const Spec& spec_;
  device::CollectiveCall& call_;
  CollectiveBuffers& buffers_;
  const cpu::Group clock_;
  const bool is_crowded_;
  const bool runs_back_to_back_;
  const std::function<void()> note_progress_;

  int resets_ = 0;
  std::uint64_t back_to_back_group_ = 1;
  std::vector<kernel::Histogram> histogram_{1};
  device::RecentSamples recent_;  // of the timed run
  RankTimes times_;
  std::optional<std::string> fault_;
};

}  // namespace perftest::workload
