// The one-at-a-time kernel: each operation has arrived before the next one starts.
#pragma once

#include <cstdint>

#include "kernel/commands.h"
#include "kernel/timed_loop.h"

namespace perftest::kernel {

template <Command kCommand, class S>
PERF_FN Status one_at_a_time(S& sender) {
  using Op = Operation<kCommand>;
  std::uint64_t completed = 0;

  const auto step = [&](const Cursor& cursor, bool /*ends*/) PERF_INLINE {
    PERF_TRY(Op::post(sender, cursor, sender.lone_request(), true));
    PERF_TRY(sender.complete(sender.lone_request()));
    if constexpr (!kIsIn<kCommand, kFetches>) PERF_TRY(sender.flush());
    // Where an operation is plain loads and stores, the processor would start on the next while
    // this one still waits for memory. The result would then be a rate instead of a latency.
    sender.group.settle();
    ++completed;
    return Status::ok;
  };
  PERF_TRY(timed_loop<Loop::without_bidir>(sender, step));
  sender.note(sender.report.completed, completed);
  return Status::ok;
}

}  // namespace perftest::kernel
