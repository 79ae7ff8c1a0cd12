// Library calls that may never return, made where the rank can give up on them.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>

namespace perftest::run {

class Errands {
 public:
  // It is told whether the work has moved, and throws if there is no point in going on.
  using Pulse = std::function<void(bool moved)>;

  // Runs `work` on another thread, and `pulse` on this one. For `grace` the work counts as moving,
  // and after that whenever it calls keep_alive(). If `pulse` throws and the work does not end,
  // its thread is left behind, and all that it refers to must be too.
  void run(std::function<void()> work, const Pulse& pulse, std::chrono::nanoseconds grace);

  // For the work to call between its steps. It throws once the work is no longer wanted.
  void keep_alive();

  bool stuck() const { return stuck_; }

 private:
  std::atomic<std::uint64_t> steps_{0};
  std::atomic<bool> unwanted_{false};
  bool stuck_ = false;
};

}  // namespace perftest::run
