// A clock for kernels that moves only when the model transport says so.
#pragma once

#include <atomic>
#include <cstdint>

#include "device/cpu/group.h"

namespace perftest::test {

struct FakeClockGroup : cpu::Group {
  static inline std::atomic<std::uint64_t> ticks{0};

  static void advance(Seconds time) {
    ticks += static_cast<std::uint64_t>(time / cpu::Clock::get().tick());
  }

  static std::uint64_t now() { return ticks; }
};

template <Level kLevel>
using FakeClockGroupAt = FakeClockGroup;

}  // namespace perftest::test
