#include "host/thread_pool.h"

#include <fmt/format.h>

#include <stdexcept>
#include <system_error>
#include <utility>

namespace perftest::host {

ThreadPool::ThreadPool(std::uint32_t size) {
  members_.reserve(size);
  try {
    for (std::uint32_t member = 0; member < size; ++member) {
      members_.emplace_back(&ThreadPool::serve, this, member);
    }
  } catch (const std::system_error& error) {
    disband();
    throw std::runtime_error(fmt::format("cannot start {} threads: {}", size, error.what()));
  }
}

ThreadPool::~ThreadPool() { disband(); }

void ThreadPool::disband() {
  {
    const std::lock_guard lock(mutex_);
    disbanded_ = true;
  }
  orders_.notify_all();
  for (std::thread& member : members_) member.join();
}

void ThreadPool::start(Task work, Task afterwards) {
  {
    const std::lock_guard lock(mutex_);
    work_ = std::move(work);
    afterwards_ = std::move(afterwards);
    working_ = busy_ = members_.size();
    ++round_;
  }
  orders_.notify_all();
}

bool ThreadPool::wait(std::chrono::nanoseconds patience) {
  std::unique_lock lock(mutex_);
  if (patience.count() > 0)
    reports_.wait_for(lock, patience, [&] { return working_ == 0 || error_; });
  if (error_) std::rethrow_exception(error_);
  return working_ == 0;
}

bool ThreadPool::await_idle(std::chrono::nanoseconds patience) {
  std::unique_lock lock(mutex_);
  return reports_.wait_for(lock, patience, [&] { return busy_ == 0; });
}

void ThreadPool::attempt(const Task& task, std::uint32_t member) {
  try {
    if (task) task(member);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = std::current_exception();
    reports_.notify_all();
  }
}

void ThreadPool::serve(std::uint32_t member) {
  std::unique_lock lock(mutex_);
  for (std::uint64_t served = 0;; ++served) {
    orders_.wait(lock, [&] { return round_ > served || disbanded_; });
    if (disbanded_) return;
    lock.unlock();
    attempt(work_, member);
    lock.lock();
    if (--working_ == 0) reports_.notify_all();
    lock.unlock();
    attempt(afterwards_, member);
    lock.lock();
    if (--busy_ == 0) reports_.notify_all();
  }
}

}  // namespace perftest::host
