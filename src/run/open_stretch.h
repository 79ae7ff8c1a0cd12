// A timed run without a pause: one stretch whose count grows ahead of the senders. --every, --rate
// and the traffic of --load run so, where the workload can.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "core/spec.h"
#include "core/totals.h"

namespace perftest::run {

// The leader's choice of the count. No clock is read here.
class StretchExtender {
 public:
  // `iteration_time` is from warm-up, or zero.
  StretchExtender(const Spec& spec, Seconds iteration_time);

  const StretchPlan& extent() const { return extent_; }

  // The slowest sender has posted so many iterations by `elapsed`. True if the extent has changed.
  bool update(Seconds elapsed, std::uint64_t posted);
  // Makes the extent final. False if it already was.
  bool end_early();

  // From the latest update until the next is due.
  Seconds wait() const { return wait_; }

 private:
  void estimate_rate(Seconds elapsed, double posted);

  std::optional<Seconds> duration_;
  std::uint64_t most_iterations_;
  double in_flight_;     // iterations that are posted and have not arrived
  double paced_rate_;    // iterations a second; infinite without --rate
  double rate_;          // the best of late, since a link that slows down may soon recover
  Seconds rate_time_{};  // of the reading from which the next estimate starts
  std::optional<double> rate_count_;
  StretchPlan extent_;
  Seconds wait_{};
};

// Calls a function over and over on a thread of its own, until it is destroyed.
class PeriodicThread {
 public:
  // `work` returns the time until its next call.
  explicit PeriodicThread(std::function<Seconds()> work);
  PeriodicThread(const PeriodicThread&) = delete;
  PeriodicThread& operator=(const PeriodicThread&) = delete;
  ~PeriodicThread();

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::thread thread_;
};

}  // namespace perftest::run
