// Leaves runs of like operations to a port that has loops of its own for them.
#pragma once

#include <cstdint>

#include "core/axes.h"
#include "kernel/cursor.h"
#include "kernel/job.h"
#include "kernel/port.h"

namespace perftest::kernel {

// The commands whose every message is one Call.
inline constexpr Commands kSingleCalls = kSetOf<Command::put, Command::get> | kTagged;

template <Command kCommand>
inline constexpr Call kCallOf = kCommand == Command::put   ? Call::put
                                : kCommand == Command::get ? Call::get
                                : kCommand == Command::tag ? Call::send
                                                           : Call::synchronous_send;

// A window of one operation has no runs, and the kernel's own step is then the shorter way.
PERF_FN bool has_runs(const Job& job) { return job.outstanding > 1; }

// Has the port post from one to `count` operations, none of which ends the stretch, and sets
// `count` to the number posted. Waits if the window is full.
template <Call kCall, class S, class Requests>
PERF_FN Status post_in_port_loop(S& sender, Requests& requests, Cursor& cursor,
                                 std::uint32_t& count) {
  const bool advances = sender.varies_messages();
  const auto run_of_at_most = [&](std::uint32_t most) PERF_INLINE {
    if (count > most) count = most;
    if (advances) count = cursor.messages_in_lap(count);
    return TransferRun{
        kCall == Call::get || kCall == Call::receive ? cursor.incoming() : cursor.outgoing(),
        advances ? sender.slice.stride : 0};
  };

  if (const auto [oldest, available] = requests.oldest_single_batches(); available > 0) {
    PERF_TRY(sender.port.template replace_batches<kCall>(run_of_at_most(available), oldest, count));
    if (count > 0) {
      requests.count_replaced(count);
      if (advances) cursor.advance(count);
      return Status::ok;
    }
    // No batch was replaced, so wait for the oldest below, and post one operation in its place.
    count = 1;
  }
  PERF_TRY(requests.make_room());
  const TransferRun transfers = run_of_at_most(requests.room());
  const auto [request, closes] = requests.charge(false, count);
  PERF_TRY(sender.port.template extend_batch<kCall>(transfers, request, count, closes));
  if (advances) cursor.advance(count);
  return Status::ok;
}

// A stream's replacement for OneByOne.
template <Call kCall, class S, class Requests>
struct InPortLoops {
  static constexpr bool kMovesCursor = true;

  S& sender;
  Requests& requests;
  bool steps_only;  // leaves the port's loops unused

  template <class Step>
  PERF_FN Status operator()(Step& step, Cursor& cursor, std::uint32_t left) const {
    if (steps_only) {
      for (; left > 0; --left) {
        PERF_TRY(step(cursor, false));
        if (sender.varies_messages()) cursor.advance();
      }
    }
    while (left > 0) {
      std::uint32_t count = left;
      PERF_TRY(post_in_port_loop<kCall>(sender, requests, cursor, count));
      left -= count;
    }
    return Status::ok;
  }
};

}  // namespace perftest::kernel
