// The cheapest clock that ticks at a constant rate and agrees between cores.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "core/units.h"

namespace perftest::cpu {

// The shortest samples are made for a clock that takes up to 30 ns to read. A kernel that has to
// ask a timer chip takes a microsecond, and samples must grow with that. Returns the factor.
std::uint32_t sample_factor_for(Seconds reading_time);

class Clock {
 public:
  // Arm's counter belongs to the system and not to the core, and may move only every 40 ns.
#if defined(__aarch64__)
  static constexpr bool kMayBeCoarse = true;
#else
  static constexpr bool kMayBeCoarse = false;
#endif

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

  // The least by which a coarse clock moves. Zero if the clock moves between any two readings.
  std::uint64_t step_ticks() const { return step_ticks_; }

  // A sample of this length is off by at most a sixteenth because of those steps.
  std::uint64_t least_sample_ticks() const { return std::uint64_t{16} * step_ticks_; }

  // How long a sample must be on this clock, if `usual_ticks` would do on a quick and fine one.
  std::uint64_t sample_ticks(std::uint64_t usual_ticks) const {
    return std::max(usual_ticks * sample_factor_, least_sample_ticks());
  }

 private:
  Clock();

  static std::uint64_t read_counter() {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    // Without the isb, the counter may be read ahead of earlier instructions, and of earlier
    // readings.
    std::uint64_t ticks = 0;
    asm volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
    return ticks;
#else
    return 0;
#endif
  }

  bool has_counter_;
  std::uint32_t step_ticks_ = 0;
  std::uint32_t sample_factor_ = 1;
  Seconds tick_ = std::chrono::nanoseconds(1);
};

}  // namespace perftest::cpu
