// Streams under --verify all, in which the receiver reads and checks every message. The slice has
// at least -O slots, so a slot is never rewritten before its message has been checked. With a
// window of one these are the one-at-a-time tests too.
#pragma once

#include <cstdint>

#include "kernel/commands.h"
#include "kernel/request_manager.h"
#include "kernel/timed_loop.h"

namespace perftest::kernel {

// Walks through the messages of a stretch as they land.
template <class S>
class Checker {
 public:
  PERF_FN explicit Checker(S& sender)
      : sender_(sender), cursor_(sender.slice, sender.job.stretch.first) {}

  // Checks those of the stretch's first `count` messages that have not been checked yet.
  PERF_FN Status check_up_to(std::uint64_t count) {
    for (; checked_ < count; ++checked_) {
      if (sender_.is_final(checked_)) cursor_.mark_final();
      PERF_TRY(sender_.check(cursor_, sender_.job.stretch.first + checked_));
      cursor_.advance();
    }
    return Status::ok;
  }

  PERF_FN std::uint64_t checked() const { return checked_; }

 private:
  S& sender_;
  Cursor cursor_;
  std::uint64_t checked_ = 0;
};

// The initiator of puts. A signal closes each batch, and the target returns credit for what it has
// checked. The clock stops when all credit is back.
template <Command kCommand, class S>
PERF_FN Status push_checked(S& sender) {
  const Job& job = sender.job;
  RequestManager<S> requests(sender, job.outstanding, job.fc_window);
  std::uint64_t sent = job.stretch.first;
  std::uint64_t signalled = sent;
  std::uint64_t credit = sent;

  const auto step = [&](const Cursor& cursor, bool ends) PERF_INLINE {
    ++sent;
    PERF_TRY(requests.make_room());
    const auto [request, closes] = requests.charge(ends);
    PERF_TRY(Operation<kCommand>::post(sender, cursor, request, false));
    if (closes) {
      PERF_TRY(sender.post_signal(Signal::data, sent, sent - signalled, request));
      signalled = sent;
    }
    if (ends) PERF_TRY(requests.drain());
    const std::uint64_t may_be_unchecked = ends ? 0 : job.outstanding - 1;
    if (sent - credit > may_be_unchecked) {
      PERF_TRY(sender.await_signal(Signal::credit, sent - may_be_unchecked));
      credit = sender.observe(sender.signal_word(Signal::credit));
    }
    return Status::ok;
  };
  PERF_TRY(timed_loop<Loop::without_bidir>(sender, step));
  sender.note(sender.report.completed, credit - job.stretch.first);
  return Status::ok;
}

// The target of push_checked().
template <class S>
PERF_FN Status receive_checked(S& sender) {
  const Stretch& stretch = sender.job.stretch;
  // Credit goes back in halves of the window at most, so that sending and checking overlap.
  const std::uint64_t most_at_once = (sender.job.outstanding + 1) / 2;
  Checker<S> checker(sender);

  while (checker.checked() < sender.count()) {
    const std::uint64_t before = checker.checked();
    PERF_TRY(sender.await_signal(Signal::data, stretch.first + before + 1));
    const std::uint64_t landed = sender.observe(sender.signal_word(Signal::data)) - stretch.first;
    const std::uint64_t after = landed < before + most_at_once ? landed : before + most_at_once;
    PERF_TRY(sender.admit(after - 1));
    PERF_TRY(checker.check_up_to(after));
    PERF_TRY(sender.send_signal(Signal::credit, stretch.first + after, after - before));
    PERF_TRY(sender.checkpoint(after, sender.now()));
  }
  return sender.flush();
}

// The initiator of gets, which checks each batch as it retires.
template <Command kCommand, class S>
PERF_FN Status fetch_checked(S& sender) {
  RequestManager<S, Retire::oldest> requests(sender, sender.job.outstanding, sender.job.fc_window);
  Checker<S> checker(sender);

  const auto step = [&](const Cursor& cursor, bool ends) PERF_INLINE {
    const auto [request, closes] = requests.charge(ends);
    PERF_TRY(Operation<kCommand>::post(sender, cursor, request, closes));
    PERF_TRY(ends ? requests.drain() : requests.make_room());
    PERF_TRY(checker.check_up_to(requests.retired()));
    if (sender.job.pattern == Pattern::one_at_a_time) sender.group.settle();
    return Status::ok;
  };
  PERF_TRY(requests.make_room());
  PERF_TRY(timed_loop<Loop::with_bidir>(sender, step));
  sender.note(sender.report.completed, checker.checked());
  return Status::ok;
}

}  // namespace perftest::kernel
