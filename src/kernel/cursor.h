// Where each message of a run comes from and goes to.
//
// Sources are written once, before the run. Every byte of a source has a tag in its two low bits:
// the number of its 64-byte line, modulo 4. Messages differ because they start at different shifts
// into the source. So no byte of the final message equals the same byte of an earlier one, an
// advancing cursor never sends a slot the byte that the slot already holds, and the timed loop
// needs no store for any of this.
#pragma once

#include <cstdint>

#include "kernel/job.h"
#include "kernel/port.h"

namespace perftest::kernel {

inline constexpr std::uint64_t kTagBytes = 64;
inline constexpr std::uint8_t kTagMask = 3;

// A large source is aligned to a page at kEvenLapShift, and no message starts before that. From a
// source just short of a page boundary, glibc's memcpy can run at under a third of its speed.
inline constexpr std::uint64_t kEvenLapShift = kTagBytes;
inline constexpr std::uint64_t kOddLapShift = 2 * kTagBytes;
inline constexpr std::uint64_t kResetShift = 3 * kTagBytes;  // what a reset leaves in a slot
inline constexpr std::uint64_t kFinalShift = 4 * kTagBytes;  // the largest shift

// The two low bits of the source byte at `position`.
PERF_FN std::uint8_t tag_at(std::uint64_t position) {
  return static_cast<std::uint8_t>((position / kTagBytes) & kTagMask);
}

class Cursor {
 public:
  PERF_FN Cursor(const Slice& slice, std::uint64_t iteration)
      : slice_(slice),
        span_(slice.slots * slice.stride),
        offset_(iteration % slice.slots * slice.stride),
        shift_(iteration / slice.slots % 2 == 0 ? kEvenLapShift : kOddLapShift) {}

  // Passes at most messages_in_lap() messages.
  PERF_FN void advance(std::uint32_t messages = 1) {
    offset_ += messages * slice_.stride;
    if (offset_ == span_) {
      offset_ = 0;
      shift_ ^= kEvenLapShift ^ kOddLapShift;
    }
  }

  // How many of the next `wanted` messages come before the cursor returns to the first slot.
  PERF_FN std::uint32_t messages_in_lap(std::uint32_t wanted) const {
    const std::uint64_t rest = span_ - offset_;
    // A division takes as long as a small put, so the usual case has none.
    if (PERF_LIKELY(wanted * slice_.stride <= rest)) return wanted;
    return static_cast<std::uint32_t>(rest / slice_.stride);
  }

  // Makes the current message the final one of the run.
  PERF_FN void mark_final() { shift_ = kFinalShift; }
  PERF_FN bool is_final() const { return shift_ == kFinalShift; }

  PERF_FN std::uint64_t source_position() const { return offset_ + shift_; }
  PERF_FN std::uint64_t landing() const { return slice_.local.destination + offset_; }
  PERF_FN std::uint64_t reference() const { return slice_.local.reference + source_position(); }

  PERF_FN Transfer outgoing() const {
    return {slice_.local.source + source_position(), slice_.remote.destination + offset_,
            slice_.bytes};
  }

  PERF_FN Transfer incoming() const {
    return {landing(), slice_.remote.source + source_position(), slice_.bytes};
  }

 private:
  Slice slice_;
  std::uint64_t span_;
  std::uint64_t offset_;
  std::uint64_t shift_;
};

}  // namespace perftest::kernel
