// What the kernels of any backend have reported, as errors, times and samples.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include "core/distribution.h"
#include "core/record.h"
#include "core/statistics.h"
#include "device/senders.h"

namespace perftest::device {

struct StretchOutcome {
  Seconds time{};                        // from the first sender's start to the last one's stop
  std::vector<std::uint64_t> completed;  // iterations, for each sender
  Seconds sender_time{};                 // the senders' own times, added up
  std::vector<Segment> segments{};       // the first sender's time, cut at its time marks
  std::chrono::steady_clock::time_point end{};  // when the host saw all senders stopped
};

struct Samples {
  std::unique_ptr<kernel::Histogram> histogram;
  Seconds tick{};
};

// A kernel that was told to stop has not failed: the caller that stopped it knows why.
void throw_if_failed(std::uint32_t sender, const kernel::Report& report,
                     const Connection& connection);

std::runtime_error wrong_payload(std::uint32_t sender, std::uint64_t iteration,
                                 std::uint64_t offset);

// The time in which the wall clock moved by `ticks`. A coarse clock may be up to a step short, or
// not have moved at all, so a short time gains a step.
Seconds wall_time(std::uint64_t ticks, const Clocks& clocks);

// Finds out whether a GPU's clocks were good enough for the stretches of a row.
class ClockCheck {
 public:
  // `sample_ticks` is what the sample clock counted during `time`, or 0 if that is not known.
  void add(Seconds time, const Clocks& clocks, std::uint64_t sample_ticks = 0);
  void add_notes(Record& record) const;

 private:
  Seconds time_{};
  Seconds steps_{};  // one of the wall clock's for each stretch
  double slowest_rate_ = std::numeric_limits<double>::max();
  double fastest_rate_ = 0;
};

StretchOutcome combine(std::span<const kernel::Report> reports, const Clocks& clocks);

// Cuts a stretch that took `time` into segments, at its time marks.
std::vector<Segment> cut_at(const kernel::TimeMarks& marks, Seconds time);

// A stream's first operations only fill its window and buffers, and its last operation waits for
// them to empty. This joins both ends into one segment, in which the two effects cancel out.
void join_ends(std::vector<Segment>& segments);

// The samples add up to `sender_time`, from which the length of their ticks is worked out.
Samples combine(std::span<const kernel::Histogram> histograms, Seconds sender_time);

// Cuts a histogram that only grows into the samples of consecutive intervals.
class RecentSamples {
 public:
  // The samples in `all` that have come since the previous call.
  Distribution take(const kernel::Histogram& all, Seconds tick, LatencyKind kind);

 private:
  std::vector<std::uint64_t> buckets_;  // as they were then
  std::uint64_t samples_ = 0;
  std::uint64_t ticks_ = 0;
};

// The samples in seconds; for a ping-pong, halved.
Distribution distribution_of(const Samples& samples, LatencyKind kind);

}  // namespace perftest::device
