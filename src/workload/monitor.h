// How the threads that run a row show that it moves, and learn that it is to stop.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <span>

#include "core/totals.h"
#include "kernel/job.h"

namespace perftest::workload {

// The row has failed elsewhere, or has been interrupted.
class Cancelled : public std::exception {};

// Any thread may call any member.
class Monitor {
 public:
  // `on_stop` wakes whatever waits for a message. `on_progress` is called by go_on().
  explicit Monitor(std::function<void()> on_stop = {}, std::function<void()> on_progress = {});

  // For the row's threads.

  // Work on the host calls this every few milliseconds, and gives up if it returns false.
  bool go_on();
  // The same for the thread that runs the row, which throws instead.
  void note_progress();
  // For a polling loop, which has no time for more.
  void count_activity() {
    // Updates may be lost among threads, which still leaves the word changed.
    host_activity_.store(host_activity_.load(std::memory_order_relaxed) + 1,
                         std::memory_order_relaxed);
  }
  // From now on the row counts as moving for this long after each sign of movement, since it may be
  // inside a library call that shows none.
  void allow_silence(std::chrono::nanoseconds time) { silence_ = time; }

  // The kernels' counters and their stop word, which must stay until forget_senders().
  void watch_senders(std::span<const kernel::Report> reports, std::uint64_t* stop_word);
  void forget_senders() { watch_senders({}, nullptr); }

  // Stops the row. The first error is the one that throw_if_stopped() throws.
  void stop(std::exception_ptr error);
  bool is_stopped() const { return is_stopped_.load(std::memory_order_acquire); }
  void throw_if_stopped() const;

  // The count of an open stretch, which is one that grows while it runs. `last` makes it final.
  void extend_stretch(const StretchPlan& extent);
  StretchPlan extent() const;

  // For the thread that watches the row.

  // Whether anything has moved since the previous call, or the allowed silence lasts at `now`.
  bool has_moved(std::chrono::steady_clock::time_point now);
  // The slowest sender's, in the running stretch.
  std::uint64_t iterations() const;

 private:
  std::function<void()> on_stop_;
  std::function<void()> on_progress_;
  std::atomic<bool> is_stopped_ = false;
  std::atomic<std::chrono::nanoseconds> silence_{};
  std::atomic<std::uint64_t> extent_ = 0;  // twice the count, and one more once it is final

  mutable std::mutex mutex_;
  std::exception_ptr error_;
  std::span<const kernel::Report> reports_;
  std::uint64_t* stop_word_ = nullptr;
  std::uint64_t seen_activity_ = 0;
  std::chrono::steady_clock::time_point last_moved_;

  alignas(kernel::kLineBytes) std::atomic<std::uint64_t> host_activity_ = 1;
};

}  // namespace perftest::workload
