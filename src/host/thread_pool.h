// A set of threads that sleep until they are all given the same task.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace perftest::host {

class ThreadPool {
 public:
  using Task = std::function<void(std::uint32_t member)>;

  explicit ThreadPool(std::uint32_t size);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  // Each member runs `work`, then `afterwards`, which wait() does not wait for. The team is idle.
  void start(Task work, Task afterwards = {});

  // True once all have finished `work`. Throws the first exception that any member threw.
  bool wait(std::chrono::nanoseconds patience);

  // True once all are back from both tasks, which it is the caller's business to end. A team that
  // is not idle cannot be destroyed.
  bool await_idle(std::chrono::nanoseconds patience);

 private:
  void serve(std::uint32_t member);
  void attempt(const Task& task, std::uint32_t member);
  void disband();

  std::mutex mutex_;
  std::condition_variable orders_;
  std::condition_variable reports_;
  Task work_;
  Task afterwards_;
  std::uint64_t round_ = 0;
  std::size_t working_ = 0;
  std::size_t busy_ = 0;
  bool disbanded_ = false;
  std::exception_ptr error_;
  std::vector<std::thread> members_;
};

}  // namespace perftest::host
