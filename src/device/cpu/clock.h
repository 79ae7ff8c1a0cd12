// The cheapest clock that ticks at a constant rate and agrees between cores.
#pragma once

#include <chrono>
#include <cstdint>

#include "core/units.h"

namespace perftest::cpu {

class Clock {
 public:
  // The first call takes a few milliseconds to find the rate.
  static const Clock& get();

  std::uint64_t now() const {
    if (has_counter_) [[likely]] {
      return read_counter();
    }
    const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<std::uint64_t>(time.count());
  }

  Seconds tick() const { return tick_; }

 private:
  Clock();

  static std::uint64_t read_counter() {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    std::uint64_t ticks = 0;
    asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
  }

  bool has_counter_;
  Seconds tick_ = std::chrono::nanoseconds(1);
};

}  // namespace perftest::cpu
