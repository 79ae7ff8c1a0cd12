// A set of threads that sleep until they are all given the same task.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace perftest::host {

class ThreadPool {
 public:
  // Must not throw.
  using Task = std::function<void(std::uint32_t thread)>;

  explicit ThreadPool(std::uint32_t size);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  // Waits for the tasks that are running.
  ~ThreadPool();

  // Each thread runs `work`, then `afterwards`. The pool must be idle.
  void start(Task work, Task afterwards = {});

  // Whether all have finished `work`.
  bool has_finished_work() const { return working_ == 0; }
  void await_work();
  // Waits until all threads have returned from both tasks. The caller must make those tasks end.
  void await_idle();

 private:
  void serve(std::uint32_t thread);
  void join_all();

  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  Task work_;
  Task afterwards_;
  std::uint64_t starts_ = 0;
  std::atomic<std::size_t> working_ = 0;
  std::size_t busy_ = 0;
  bool is_ending_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace perftest::host
