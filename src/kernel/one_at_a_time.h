// The one-at-a-time kernel: each operation has arrived before the next one starts.
#pragma once

#include <cstdint>

#include "kernel/commands.h"
#include "kernel/port.h"
#include "kernel/timed_loop.h"

namespace perftest::kernel {

// Returns once the operation's data is in place.
template <Command kCommand, class S>
PERF_FN Status post_and_wait(S& sender, const Cursor& cursor) {
  if constexpr (S::kWaitsForTransfers && kCommand == Command::put) {
    return sender.port.template transfer_and_wait<Call::put>(cursor.outgoing());
  } else if constexpr (S::kWaitsForTransfers && kCommand == Command::get) {
    return sender.port.template transfer_and_wait<Call::get>(cursor.incoming());
  } else {
    PERF_TRY(Operation<kCommand>::post(sender, cursor, sender.lone_request(), true));
    PERF_TRY(sender.complete(sender.lone_request()));
    return kIsIn<kCommand, kFetches> ? Status::ok : sender.flush();
  }
}

// Leaves the repetition of one get to the port, for as long as each finishes inside its call.
template <class S>
struct BurstsOfGets {
  S& sender;
  std::uint64_t& completed;

  template <class Step>
  PERF_FN Status operator()(Step& /*step*/, const Cursor& cursor, std::uint32_t count) const {
    for (std::uint32_t left = count; left > 0; --left) {
      PERF_TRY(sender.port.get_burst(sender.group, cursor.incoming(), sender.lone_request(), left));
      if (left == 0) break;
      // The burst ended at a get that is still pending, and has left it to this loop to count.
      PERF_TRY(sender.complete(sender.lone_request()));
      sender.group.settle();
    }
    completed += count;
    return Status::ok;
  }
};

template <Command kCommand, class S>
PERF_FN Status one_at_a_time(S& sender) {
  std::uint64_t completed = 0;

  const auto step = [&](const Cursor& cursor, bool /*ends*/) PERF_INLINE {
    PERF_TRY(post_and_wait<kCommand>(sender, cursor));
    // Where an operation is plain loads and stores, the processor would start on the next while
    // this one still waits for memory. The result would then be a rate instead of a latency.
    sender.group.settle();
    ++completed;
    return Status::ok;
  };
  if constexpr (kCommand == Command::get && S::kGetsInBursts) {
    PERF_TRY(timed_loop<Loop::of_latencies>(sender, step, BurstsOfGets<S>{sender, completed}));
  } else if constexpr (kCommand == Command::put || kCommand == Command::get) {
    PERF_TRY(timed_loop<Loop::of_latencies>(sender, step));
  } else {
    // No test has this pattern for the other commands, so they get the loop that compiles sooner.
    PERF_TRY(timed_loop<Loop::without_bidir>(sender, step));
  }
  sender.note(sender.report.completed, completed);
  return Status::ok;
}

}  // namespace perftest::kernel
