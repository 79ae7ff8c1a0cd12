// The clock and the sampling around a loop of operations that need no answer.
#pragma once

#include <cstdint>

#include "kernel/cursor.h"
#include "kernel/job.h"

namespace perftest::kernel {

// How many iterations the next sample should span, given that `count` took `elapsed` ticks.
PERF_FN std::uint64_t next_sample_iterations(std::uint64_t count, std::uint64_t elapsed,
                                             std::uint64_t wanted_ticks) {
  constexpr std::uint64_t kMost = 4096;
  if (elapsed < wanted_ticks) return count < kMost ? 2 * count : count;
  if (elapsed >= 3 * wanted_ticks && count > 1) return count / 2;
  return count;
}

// Calls `step(cursor, ends_stretch)` once for each iteration of the stretch. The step that ends it
// returns only when all data has arrived, and that is when the clock stops. The clock is read once
// a sample, and a sample grows until reading it is a negligible part.
template <class S, class Step>
PERF_FN Status timed_loop(S& sender, Step step) {
  const Job& job = sender.job;
  const std::uint64_t before_end = job.stretch.count - 1;
  Cursor cursor(sender.slice, job.stretch.first);
  // With one slot and nobody reading, only the final message has to differ from the others.
  const bool same_message = sender.slice.slots == 1 && !job.check_all;
  std::uint64_t& sample_iterations = sender.sample_iterations;

  const auto start = sender.stamp();
  // Under --bidir the initiator's clock spans the work of both ranks.
  const bool initiates = job.role == Role::initiator;
  if (job.bidir)
    PERF_TRY(initiates ? sender.tell(Signal::credit) : sender.hear(Signal::credit, job.yields));
  std::uint64_t previous = start.ticks;
  for (std::uint64_t done = 0; done < before_end;) {
    const std::uint64_t left = before_end - done;
    const std::uint64_t count = left < sample_iterations ? left : sample_iterations;
    if (same_message) {
      for (std::uint64_t i = count; i > 0; --i) PERF_TRY(step(cursor, false));
    } else {
      for (std::uint64_t i = count; i > 0; --i) {
        PERF_TRY(step(cursor, false));
        cursor.advance();
      }
    }
    const std::uint64_t now = sender.now();
    sender.record(now - previous, count);
    if (count == sample_iterations) {
      sample_iterations = next_sample_iterations(count, now - previous, job.sample_ticks);
    }
    previous = now;
    done += count;
    sender.mark(done, now);
    PERF_TRY(sender.checkpoint(done, now));
  }

  if (job.stretch.last) {
    // Earlier messages to the same slot must not overtake the one that is checked.
    PERF_TRY(sender.fence());
    cursor.mark_final();
  }
  PERF_TRY(step(cursor, true));
  if (job.bidir)
    PERF_TRY(initiates ? sender.hear(Signal::data, job.yields) : sender.tell(Signal::data));
  const auto stop = sender.stamp();
  sender.record(stop.ticks - previous, 1);
  sender.note_span(start, stop);
  sender.note(sender.report.sample_iterations, sample_iterations);
  return Status::ok;
}

}  // namespace perftest::kernel
