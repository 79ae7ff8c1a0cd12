// The loop in which a supervisor waits for sockets and timers, on one thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "host/file_descriptor.h"

namespace perftest::control {

// Callbacks run inside run_once(), and must not call it.
class EventLoop {
 public:
  using Duration = std::chrono::nanoseconds;
  using Callback = std::function<void()>;

  EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  virtual ~EventLoop() = default;

  // The time for which this loop has been watching. Time in which the process was suspended, as
  // after Ctrl-Z, does not count, and so is not held against a peer or a worker.
  Duration now() const { return now_; }

  // Calls `callback` at the start of the next run_once().
  void post(Callback callback) { posted_.push_back(std::move(callback)); }

  // Sleeps until something happens, and calls what is due.
  void run_once();
  void run_until(const std::function<bool()>& done);
  // False if `limit` passed first.
  bool run_until(const std::function<bool()>& done, Duration limit);

  // Runs `work`, which may block, on another thread, and this loop until the work has ended.
  void run_during(const Callback& work);

  // Writing eight bytes to this descriptor ends the sleep of run_once(). A signal handler may.
  int wake_descriptor() const { return wake_.get(); }

 protected:
  // Sleeps until a descriptor is ready, for `limit` at most, and returns how long that took. A test
  // overrides this to have a clock of its own.
  virtual Duration sleep(std::optional<Duration> limit);
  bool is_any_descriptor_ready() const;

 private:
  friend class Timer;
  friend class Watch;
  using Timers = std::multimap<Duration, class Timer*>;

  void call_ready_watches();

  host::FileDescriptor epoll_;
  host::FileDescriptor wake_;
  Duration now_{};
  std::chrono::steady_clock::time_point last_reading_ = std::chrono::steady_clock::now();
  std::deque<Callback> posted_;
  Timers timers_;
  std::map<std::uint64_t, std::shared_ptr<Callback>> watches_;
  std::uint64_t last_watch_ = 0;
};

// Calls back once, some time after each start(). The callback may destroy the timer.
class Timer {
 public:
  Timer(EventLoop& loop, EventLoop::Callback callback);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { stop(); }

  // Replaces any earlier start.
  void start(EventLoop::Duration delay);
  void stop();
  bool is_running() const { return entry_.has_value(); }

 private:
  friend class EventLoop;

  EventLoop& loop_;
  EventLoop::Callback callback_;
  std::optional<EventLoop::Timers::iterator> entry_;
};

// Calls back whenever a descriptor can be read or has been closed. The callback may destroy the
// watch. The descriptor outlives it.
class Watch {
 public:
  Watch(EventLoop& loop, const host::FileDescriptor& descriptor, EventLoop::Callback callback);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  // Whether to call back also when the descriptor can be written.
  void include_writing(bool included);

 private:
  void control(int operation) const;

  EventLoop& loop_;
  int descriptor_;
  std::uint64_t id_;
  bool includes_writing_ = false;
};

}  // namespace perftest::control
