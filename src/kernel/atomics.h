// The kernels of the atomics that fetch, one at a time or as a stream.
#pragma once

#include <cstdint>

#include "kernel/request_manager.h"
#include "kernel/timed_loop.h"

namespace perftest::kernel {

// Whichever the command, operation i finds i in the peer's counter and leaves i + 1.
template <Command kCommand>
PERF_FN void set_operands(const Atomic& atomic, std::uint64_t number) {
  atomic.operands->expected.set(atomic.bytes, number);
  atomic.operands->fetched.set(atomic.bytes, ~number);
  atomic.operands->value.set(atomic.bytes, kCommand == Command::fadd ? 1 : number + 1);
}

template <class S>
PERF_FN Status check_fetched(S& sender, const Atomic& atomic, std::uint64_t number) {
  const std::uint64_t fetched = atomic.operands->fetched.get(atomic.bytes);
  if (PERF_LIKELY(fetched == atomic.operands->expected.get(atomic.bytes)) || !sender.job.checks) {
    return Status::ok;
  }
  sender.note(sender.report.bad_iteration, number);
  sender.note(sender.report.bad_offset, fetched);
  return Status::wrong_value;
}

template <Command kCommand, class S>
PERF_FN Status fetch_one_at_a_time(S& sender) {
  const Atomic atomic = sender.atomic(0);
  auto& request = sender.lone_request();
  std::uint64_t done = sender.job.stretch.first;

  const auto step = [&](const Cursor& /*cursor*/, bool /*ends*/) PERF_INLINE {
    set_operands<kCommand>(atomic, done);
    PERF_TRY(PERF_POST(sender, template atomic<kCommand>(sender.group, atomic, request, true)));
    PERF_TRY(sender.complete(request));
    sender.group.settle();
    return check_fetched(sender, atomic, done++);
  };
  PERF_TRY(timed_loop<Loop::of_latencies>(sender, step));
  sender.note(sender.report.completed, done - sender.job.stretch.first);
  return Status::ok;
}

// Each operation in the window has operands of its own, which are checked as it retires.
template <Command kCommand, class S>
PERF_FN Status fetch_in_stream(S& sender) {
  const Job& job = sender.job;
  RequestManager<S, Retire::oldest> requests(sender, job.outstanding, job.fc_window);
  std::uint64_t posted = job.stretch.first;
  std::uint64_t checked = posted;
  std::uint32_t next = 0;
  std::uint32_t oldest = 0;
  const auto after = [&](std::uint32_t slot)
                         PERF_INLINE { return slot + 1 == job.outstanding ? 0 : slot + 1; };

  const auto step = [&](const Cursor& /*cursor*/, bool ends) PERF_INLINE {
    const Atomic atomic = sender.atomic(next);
    next = after(next);
    set_operands<kCommand>(atomic, posted++);
    const auto charge = requests.charge(ends);
    PERF_TRY(PERF_POST(
        sender, template atomic<kCommand>(sender.group, atomic, charge.request, charge.closes)));
    PERF_TRY(ends ? requests.drain() : requests.make_room());

    for (; checked < job.stretch.first + requests.retired(); ++checked, oldest = after(oldest)) {
      PERF_TRY(check_fetched(sender, sender.atomic(oldest), checked));
    }
    return Status::ok;
  };
  PERF_TRY(requests.make_room());
  PERF_TRY(timed_loop<Loop::with_bidir>(sender, step));
  sender.note(sender.report.completed, checked - job.stretch.first);
  return Status::ok;
}

// A port that HasAtomicInstructions has one operation in flight at any window.
// The comparison is what waits for an operation's result, so it stays under --verify off.
template <Command kCommand, class S>
PERF_FN Status fetch_by_instruction(S& sender) {
  const Atomic counter = sender.atomic(0);
  const std::uint64_t mask = counter.bytes == 4 ? 0xffffffff : ~std::uint64_t{0};
  std::uint64_t done = sender.job.stretch.first;

  const auto step = [&](const Cursor& /*cursor*/, bool /*ends*/) PERF_INLINE {
    const std::uint64_t value = kCommand == Command::fadd ? 1 : done + 1;
    const std::uint64_t fetched =
        sender.port.template fetch<kCommand>(sender.group, counter, value, done);
    if (fetched != (done & mask)) {
      sender.note(sender.report.bad_iteration, done);
      sender.note(sender.report.bad_offset, fetched);
      return Status::wrong_value;
    }
    ++done;
    return Status::ok;
  };
  PERF_TRY(timed_loop<Loop::with_bidir>(sender, step));
  sender.note(sender.report.completed, done - sender.job.stretch.first);
  return Status::ok;
}

}  // namespace perftest::kernel
