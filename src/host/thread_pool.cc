#include "host/thread_pool.h"

#include <fmt/format.h>

#include <stdexcept>
#include <system_error>
#include <utility>

namespace perftest::host {

ThreadPool::ThreadPool(std::uint32_t size) {
  threads_.reserve(size);
  try {
    for (std::uint32_t thread = 0; thread < size; ++thread) {
      threads_.emplace_back(&ThreadPool::serve, this, thread);
    }
  } catch (const std::system_error& error) {
    join_all();
    throw std::runtime_error(fmt::format("cannot start {} threads: {}", size, error.what()));
  }
}

ThreadPool::~ThreadPool() { join_all(); }

void ThreadPool::join_all() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  started_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::start(Task work, Task afterwards) {
  {
    const std::lock_guard lock(mutex_);
    work_ = std::move(work);
    afterwards_ = std::move(afterwards);
    working_ = busy_ = threads_.size();
    ++starts_;
  }
  started_.notify_all();
}

void ThreadPool::await_work() {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return working_ == 0; });
}

void ThreadPool::await_idle() {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return busy_ == 0; });
}

void ThreadPool::serve(std::uint32_t thread) {
  std::unique_lock lock(mutex_);
  for (std::uint64_t served = 0;; ++served) {
    started_.wait(lock, [&] { return starts_ > served || is_ending_; });
    if (starts_ == served) return;
    lock.unlock();
    work_(thread);
    lock.lock();
    if (--working_ == 0) finished_.notify_all();
    lock.unlock();
    if (afterwards_) afterwards_(thread);
    lock.lock();
    if (--busy_ == 0) finished_.notify_all();
  }
}

}  // namespace perftest::host
