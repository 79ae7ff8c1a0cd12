// What each command posts for one message. A new command is a line in core/axes.h, a place in its
// sets, and a specialisation here.
#pragma once

#include "core/axes.h"
#include "kernel/cursor.h"

namespace perftest::kernel {

// The atomics that fetch have a kernel of their own, in kernel/atomics.h.
template <Command kCommand>
struct Operation;

template <>
struct Operation<Command::put> {
  template <class S>
  PERF_FN static Status post(S& sender, const Cursor& cursor, typename S::Request& request,
                             bool closes) {
    return PERF_POST(sender, put(sender.group, cursor.outgoing(), request, closes));
  }
};

template <>
struct Operation<Command::get> {
  template <class S>
  PERF_FN static Status post(S& sender, const Cursor& cursor, typename S::Request& request,
                             bool closes) {
    return PERF_POST(sender, get(sender.group, cursor.incoming(), request, closes));
  }
};

// One put for each piece, then the counter.
template <bool kIndexed>
struct PiecewiseOperation {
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
      PERF_TRY(PERF_POST(sender, put(sender.group, piece, request, false)));
    }
    PERF_TRY(PERF_POST(sender, fence(sender.group)));
    const Count count = sender.next_count();
    return PERF_POST(sender, increment(sender.group, count, request, closes));
  }
};

template <>
struct Operation<Command::put_multi> : PiecewiseOperation<false> {};

template <>
struct Operation<Command::put_partial> : PiecewiseOperation<true> {};

// All of a sender's adds share its first operands, which the backend has set to one.
template <>
struct Operation<Command::add> {
  template <class S>
  PERF_FN static Status post(S& sender, const Cursor& /*cursor*/, typename S::Request& request,
                             bool closes) {
    return PERF_POST(
        sender, template atomic<Command::add>(sender.group, sender.atomic(0), request, closes));
  }
};

template <bool kSynchronous>
struct SendOperation {
  template <class S>
  PERF_FN static Status post(S& sender, const Cursor& cursor, typename S::Request& request,
                             bool closes) {
    const Message message{cursor.outgoing().local, sender.slice.bytes, kSynchronous};
    return PERF_POST(sender, send(sender.group, message, request, closes));
  }
};

template <>
struct Operation<Command::tag_sync> : SendOperation<true> {};

// The two-sided commands post alike, and differ only in their ports.
template <>
struct Operation<Command::tag> : SendOperation<false> {};
template <>
struct Operation<Command::am> : SendOperation<false> {};
template <>
struct Operation<Command::stream> : SendOperation<false> {};

// The other end of a send.
struct Receive {
  template <class S>
  PERF_FN static Status post(S& sender, const Cursor& cursor, typename S::Request& request,
                             bool closes) {
    const Message message{cursor.landing(), sender.slice.bytes, false,
                          sender.job.check_all || cursor.is_final()};
    return PERF_POST(sender, receive(sender.group, message, request, closes));
  }
};

}  // namespace perftest::kernel
