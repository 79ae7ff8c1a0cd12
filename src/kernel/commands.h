// What each command posts for one message. A new command is a line in core/axes.h and a
// specialisation here.
#pragma once

#include "core/axes.h"
#include "kernel/cursor.h"

namespace perftest::kernel {

template <Command kCommand>
struct Operation;

template <>
struct Operation<Command::put> {
  // Data lands at the target, where only a flush or an answer shows that it has arrived.
  static constexpr bool kPushes = true;
  // Each message ends in an increment of Signal::counter.
  static constexpr bool kCounts = false;

  template <class S>
  PERF_FN static Status post(S& sender, const Cursor& cursor, typename S::Request& request,
                             bool closes) {
    return sender.port.put(sender.group, cursor.outgoing(), request, closes);
  }
};

template <>
struct Operation<Command::get> {
  static constexpr bool kPushes = false;
  static constexpr bool kCounts = false;

  template <class S>
  PERF_FN static Status post(S& sender, const Cursor& cursor, typename S::Request& request,
                             bool closes) {
    return sender.port.get(sender.group, cursor.incoming(), request, closes);
  }
};

// One put for each piece, then the counter.
template <bool kIndexed>
struct PiecewiseOperation {
  static constexpr bool kPushes = true;
  static constexpr bool kCounts = true;

  template <class S>
  PERF_FN static Status post(S& sender, const Cursor& cursor, typename S::Request& request,
                             bool closes) {
    const Pieces& pieces = sender.job.pieces;
    const Transfer whole = cursor.outgoing();
    for (std::uint32_t i = 0; i < pieces.count; ++i) {
      // A message of one piece may be split among the senders.
      const std::uint64_t bytes = pieces.count > 1 ? pieces.lengths[i] : whole.bytes;
      const std::uint64_t start =
          kIndexed ? pieces.starts[pieces.indices[i]] + pieces.offsets[i] : pieces.starts[i];
      const Transfer piece{whole.local + start, whole.remote + start, bytes};
      PERF_TRY(sender.port.put(sender.group, piece, request, false));
    }
    PERF_TRY(sender.port.fence(sender.group));
    return sender.port.increment(sender.group, sender.next_count(), request, closes);
  }
};

template <>
struct Operation<Command::put_multi> : PiecewiseOperation<false> {};

template <>
struct Operation<Command::put_partial> : PiecewiseOperation<true> {};

}  // namespace perftest::kernel
