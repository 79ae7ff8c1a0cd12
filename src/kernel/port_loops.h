// Leaves runs of like operations to a port that has loops of its own for them.
#pragma once

#include <cstdint>

#include "core/axes.h"
#include "kernel/cursor.h"
#include "kernel/port.h"

namespace perftest::kernel {

// The commands whose every message is one Call.
inline constexpr Commands kSingleCalls = kSetOf<Command::put, Command::get> | kTagged;

template <Command kCommand>
inline constexpr Call kCallOf = kCommand == Command::put   ? Call::put
                                : kCommand == Command::get ? Call::get
                                : kCommand == Command::tag ? Call::send
                                                           : Call::synchronous_send;

// Has the port post up to `count` operations, none of which ends the stretch, and sets `count` to
// the number posted. That is zero if the next operation needs one of the kernel's own steps: to
// open or close a longer batch, to wait, or to return to the start of the working set.
template <Call kCall, class S, class Requests>
PERF_FN Status post_in_port_loop(S& sender, Requests& requests, Cursor& cursor,
                                 std::uint32_t& count) {
  const bool advances = sender.varies_messages();
  if (advances && count > cursor.slots_ahead()) {
    count = static_cast<std::uint32_t>(cursor.slots_ahead());
  }
  const TransferRun transfers{
      kCall == Call::get || kCall == Call::receive ? cursor.incoming() : cursor.outgoing(),
      advances ? sender.slice.stride : 0};

  if (const std::uint32_t room = requests.room_before_closing(); room > 0) {
    if (count > room) count = room;
    requests.charge_without_closing(count);
    PERF_TRY(sender.port.template extend_batch<kCall>(transfers, requests.open_request(), count));
  } else {
    const auto [oldest, available] = requests.oldest_single_batches();
    if (count > available) count = available;
    if (count == 0) return Status::ok;
    PERF_TRY(sender.port.template replace_batches<kCall>(transfers, oldest, count));
    requests.count_replaced(count);
  }
  if (advances) cursor.skip(count);
  return Status::ok;
}

// A stream's replacement for OneByOne. A step posts only what the port's loops cannot.
template <Call kCall, class S, class Requests>
struct InPortLoops {
  static constexpr bool kMovesCursor = true;

  S& sender;
  Requests& requests;
  bool steps_only;  // because a step is more than one call

  template <class Step>
  PERF_FN Status operator()(Step& step, Cursor& cursor, std::uint32_t left) const {
    while (left > 0) {
      if (!steps_only) {
        std::uint32_t count = left;
        PERF_TRY(post_in_port_loop<kCall>(sender, requests, cursor, count));
        left -= count;
        if (count > 0) continue;
      }
      PERF_TRY(step(cursor, false));
      if (sender.varies_messages()) cursor.advance();
      --left;
    }
    return Status::ok;
  }
};

}  // namespace perftest::kernel
