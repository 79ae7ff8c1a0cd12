// Latency samples of a whole run in fixed memory: 128 buckets for each power of two.
#pragma once

#include <cstdint>

#include "kernel/portable.h"

namespace perftest::kernel {

struct Histogram {
  // Values are sixteenths of a tick, since the mean of a group of iterations may be few ticks.
  static constexpr unsigned kFractionBits = 4;
  static constexpr unsigned kPrecisionBits = 7;
  static constexpr unsigned kBuckets = (64 - kPrecisionBits + 1) << kPrecisionBits;

  std::uint64_t samples = 0;
  std::uint64_t iterations = 0;
  std::uint64_t ticks = 0;
  std::uint64_t min = ~std::uint64_t{0};
  std::uint64_t max = 0;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array's members are not device functions
  std::uint64_t buckets[kBuckets] = {};

  PERF_FN static unsigned bucket_of(std::uint64_t value) {
    const unsigned shift = highest_bit(value | (1U << kPrecisionBits)) - kPrecisionBits;
    return (shift << kPrecisionBits) + static_cast<unsigned>(value >> shift);
  }

  // The middle of the values that fall into `bucket`.
  PERF_FN static std::uint64_t value_of(unsigned bucket) {
    const unsigned octave = bucket >> kPrecisionBits;
    const unsigned shift = octave > 0 ? octave - 1 : 0;
    const std::uint64_t lowest = std::uint64_t{bucket - (shift << kPrecisionBits)} << shift;
    return lowest + (std::uint64_t{1} << shift) / 2;
  }

  // One sample: `count` iterations took `elapsed` ticks. Each of them is entered at their mean.
  template <class G>
  PERF_FN void record(const G& group, std::uint64_t elapsed, std::uint64_t count) {
    // A division takes some processors 90 cycles. If the condition were written as `count == 1`,
    // g++ would merge both branches into one division.
    const std::uint64_t value =
        count <= 1 ? elapsed << kFractionBits : (elapsed << kFractionBits) / count;
    group.tally(&samples, 1);
    group.tally(&iterations, count);
    group.tally(&ticks, elapsed);
    group.widen(&min, &max, value);
    group.tally(&buckets[bucket_of(value)], count);
  }
};

}  // namespace perftest::kernel
