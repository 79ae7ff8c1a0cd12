#include "device/cpu/clock.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

namespace perftest::cpu {
namespace {

bool counter_is_trustworthy() {
#if defined(__x86_64__)
  // The counter must ignore frequency changes, and Linux must still offer it as a clock source.
  // Linux compares the counter between cores, and withdraws it if they disagree.
  unsigned unused = 0;
  unsigned power_features = 0;
  constexpr unsigned kInvariant = 1U << 8U;
  if (__get_cpuid(0x80000007, &unused, &unused, &unused, &power_features) == 0 ||
      (power_features & kInvariant) == 0) {
    return false;
  }
  std::ifstream sources("/sys/devices/system/clocksource/clocksource0/available_clocksource");
  for (std::string source; sources >> source;) {
    if (source == "tsc") return true;
  }
  return false;
#elif defined(__aarch64__)
  // The architecture gives all cores one counter of a constant rate. Linux emulates the reading on
  // processors whose counter has errata.
  return true;
#else
  return false;
#endif
}

struct Reading {
  std::uint64_t ticks = 0;
  std::chrono::steady_clock::time_point time;
};

// Reads both clocks at one moment. Takes the quickest of several tries, in case one is interrupted.
Reading read_both(const Clock& clock) {
  Reading best;
  std::uint64_t best_gap = ~std::uint64_t{0};
  for (int attempt = 0; attempt < 16; ++attempt) {
    const std::uint64_t before = clock.now();
    const auto time = std::chrono::steady_clock::now();
    const std::uint64_t gap = clock.now() - before;
    if (gap < best_gap) {
      best = {before + gap / 2, time};
      best_gap = gap;
    }
  }
  return best;
}

// The nominal rate does not tell the step: a counter of 1 GHz may add many ticks at a time.
std::uint32_t find_step_ticks(const Clock& clock) {
  std::uint64_t least = std::numeric_limits<std::uint32_t>::max();
  bool has_stood_still = false;
  std::uint64_t previous = clock.now();
  for (int moves = 0; moves < 256;) {
    const std::uint64_t now = clock.now();
    if (now == previous) {
      has_stood_still = true;
    } else {
      least = std::min(least, now - previous);
      ++moves;
    }
    previous = now;
  }
  return has_stood_still ? static_cast<std::uint32_t>(least) : 0;
}

// By the quickest of several tries, in case one is interrupted.
Seconds find_reading_time(const Clock& clock) {
  constexpr int kReadings = 16;
  std::uint64_t least = ~std::uint64_t{0};
  for (int attempt = 0; attempt < 16; ++attempt) {
    const std::uint64_t first = clock.now();
    std::uint64_t last = first;
    for (int reading = 0; reading < kReadings; ++reading) last = clock.now();
    least = std::min(least, last - first);
  }
  return clock.tick() * static_cast<double>(least) / kReadings;
}

}  // namespace

std::uint32_t sample_factor_for(Seconds reading_time) {
  const double factor = std::ceil(reading_time / std::chrono::nanoseconds(30));
  return static_cast<std::uint32_t>(std::clamp(factor, 1.0, 1000.0));
}

const Clock& Clock::get() {
  static const Clock clock;
  return clock;
}

Clock::Clock() : has_counter_(counter_is_trustworthy()) {
  if (!has_counter_) {
    sample_factor_ = sample_factor_for(find_reading_time(*this));
    return;
  }
  if (kMayBeCoarse) step_ticks_ = find_step_ticks(*this);
  // Arm's CNTFRQ_EL0 holds only what the firmware wrote there, so the rate is measured there too.
  const Reading first = read_both(*this);
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  const Reading second = read_both(*this);
  tick_ = Seconds(second.time - first.time) / static_cast<double>(second.ticks - first.ticks);
}

}  // namespace perftest::cpu
