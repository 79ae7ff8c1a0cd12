// A sender on a CPU: one thread, whatever the level. The thread's vector loops stand for lanes.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <thread>

#include "core/axes.h"
#include "device/cpu/clock.h"
#include "kernel/job.h"

namespace perftest::cpu {

struct Group {
  static constexpr bool kOnGpu = false;
  static constexpr bool kTakesControl = true;
  static constexpr bool kHasCoarseClock = Clock::kMayBeCoarse;
  static constexpr std::uint64_t kLongWaitPolls = 1 << 14;

  Clock clock = Clock::get();

  static constexpr bool leads() { return true; }
  static constexpr std::uint64_t share(std::uint64_t value) { return value; }

  static std::uint64_t first_difference(const std::byte* left, const std::byte* right,
                                        std::uint64_t bytes) {
    if (std::memcmp(left, right, bytes) == 0) return bytes;
    // A faulty peer may still be writing, so the difference can have gone by now.
    const std::byte* differing = std::mismatch(left, left + bytes - 1, right).first;
    return static_cast<std::uint64_t>(differing - left);
  }

  std::uint64_t now() const { return clock.now(); }

  static std::uint64_t wall(std::uint64_t ticks) { return ticks; }

  static void settle() {
#if defined(__x86_64__)
    asm volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
    // Stores count too: the libraries' fences on shared memory order them, but do not wait.
    asm volatile("dsb ish; isb" ::: "memory");
#else
    std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
  }

  // Leaves the core to its other hardware thread for about a microsecond.
  static void relax() {
    for (int pauses = 0; pauses < 32; ++pauses) {
#if defined(__x86_64__)
      __builtin_ia32_pause();
#elif defined(__aarch64__)
      asm volatile("isb");  // yield takes no time on a core that has one hardware thread
#endif
    }
  }

  static kernel::Permit ask(kernel::SenderControl& control, kernel::Position position) {
    return control.ask(position);
  }

  static void yield() { std::this_thread::yield(); }

  template <class Word>
  static Word load(const Word* word) {
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
  }
  static void store(std::uint64_t* word, std::uint64_t value) {
    std::atomic_ref(*word).store(value, std::memory_order_release);
  }
  static void publish(std::uint64_t* word, std::uint64_t value) {
    std::atomic_ref(*word).store(value, std::memory_order_relaxed);
  }
  static std::uint64_t fetch_add(std::uint64_t* word, std::uint64_t value) {
    return std::atomic_ref(*word).fetch_add(value, std::memory_order_acq_rel);
  }

  // Each sender has a histogram of its own.
  static void tally(std::uint64_t* word, std::uint64_t value) { *word += value; }
  static void widen(std::uint64_t* least, std::uint64_t* most, std::uint64_t value) {
    *least = std::min(*least, value);
    *most = std::max(*most, value);
  }
};

// Every level has the same group here, so the three share one instantiation of each kernel.
template <Level kLevel>
using GroupAt = Group;

}  // namespace perftest::cpu
