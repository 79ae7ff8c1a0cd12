// The clock and the sampling around a loop of operations that need no answer.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernel/cursor.h"
#include "kernel/job.h"

namespace perftest::kernel {

// How many iterations the next sample should span, given that `count` took `elapsed` ticks.
PERF_FN std::uint64_t next_sample_iterations(std::uint64_t count, std::uint64_t elapsed,
                                             std::uint64_t wanted_ticks) {
  // Enough for iterations of a nanosecond and a clock that takes a microsecond to read.
  constexpr std::uint64_t kMost = std::uint64_t{1} << 17;
  if (elapsed < wanted_ticks) return count < kMost ? 2 * count : count;
  if (elapsed >= 3 * wanted_ticks && count > 1) return count / 2;
  return count;
}

// `count` steps that are all the same, and none of which ends the stretch.
struct OneByOne {
  template <class Step>
  PERF_FN Status operator()(Step& step, const Cursor& cursor, std::uint32_t count) const {
    for (; count > 0; --count) PERF_TRY(step(cursor, false));
    return Status::ok;
  }
};

// A replacement for OneByOne that also takes the steps whose messages vary, and moves the cursor.
template <class Repeat>
concept MovesCursor = Repeat::kMovesCursor;

// For a loop that has nothing to do between two samples.
struct NothingBetween {
  PERF_FN Status operator()(std::uint64_t /*done*/) const { return Status::ok; }
};

enum class Loop : std::uint8_t {
  with_bidir,  // for streams, which may run in both directions at once
  // Takes less time to compile, and keeps two branches in each iteration. That costs nothing where
  // the iterations wait for the peer anyway.
  without_bidir,
  // Has no --bidir either. A CPU gets a second copy of the step, in a loop for samples of one
  // iteration, because whatever runs between two such samples is part of the latency.
  of_latencies,
};

// A CPU gets a copy of the step for each case, which leaves no branch in its loop. A GPU has no
// registers to spare for that.
template <Loop kLoop, class S, class Step, class Repeat>
PERF_FN Status take_steps(S& sender, Step& step, Repeat& repeat, Cursor& cursor,
                          std::uint32_t count, bool ends) {
  const bool advances = sender.varies_messages();
  if constexpr (kLoop == Loop::with_bidir && !S::kOnGpu) {
    if (ends) return step(cursor, true);
    if (!advances || MovesCursor<Repeat>) return repeat(step, cursor, count);
  } else if constexpr (!std::is_same_v<Repeat, OneByOne>) {
    if (!advances && count > 1) return repeat(step, cursor, count);
  }
  for (; count > 0; --count) {
    PERF_TRY(step(cursor, ends));
    if (advances) cursor.advance();
  }
  return Status::ok;
}

// Under --bidir the initiator's clock spans the work of both ranks. The initiator therefore tells
// the target when to start, and the target tells the initiator when it has ended.
template <Loop kLoop, class S>
PERF_FN Status signal_under_bidir(S& sender, Signal signal, Role teller) {
  const Job& job = sender.job;
  if (kLoop != Loop::with_bidir || !job.bidir) return Status::ok;
  return job.role == teller ? sender.tell(signal) : sender.hear(signal, job.yields);
}

// The steps of the next sample, after `done` steps and with `left` to go before the last one.
template <class S>
PERF_FN std::uint64_t steps_of_sample(const S& sender, std::uint64_t done, std::uint64_t left) {
  if (left == 0) return 1;
  return sender.admitted(done, left < sender.sample_iterations ? left : sender.sample_iterations);
}

// Calls `step(cursor, ends_stretch)` once for each iteration of the stretch. The last step returns
// only when all data has arrived, and then the clock stops. The clock is read once for each sample,
// and samples grow until that reading is a negligible part of them.
template <Loop kLoop, class S, class Step, class Repeat = OneByOne, class Between = NothingBetween>
PERF_FN Status timed_loop(S& sender, Step step, Repeat repeat = {}, Between between = {}) {
  const Job& job = sender.job;
  if (kLoop != Loop::with_bidir && job.bidir) return Status::unsupported;
  Cursor cursor(sender.slice, sender.varies_messages() ? job.stretch.first : 0);
  std::uint64_t& sample_iterations = sender.sample_iterations;

  const auto start = sender.stamp();
  PERF_TRY(signal_under_bidir<kLoop>(sender, Signal::credit, Role::initiator));
  std::uint64_t previous = start.ticks;
  std::uint64_t done = 0;
  const auto end_sample = [&](std::uint64_t count) PERF_INLINE {
    PERF_TRY(between(done + count));
    const std::uint64_t now = sender.now();
    sender.record(now - previous, count);
    if (count == sample_iterations) {
      sample_iterations = next_sample_iterations(count, now - previous, job.sample_ticks);
    }
    previous = now;
    done += count;
    sender.mark(done, now);
    return sender.checkpoint(done, now);
  };

  while (true) {
    PERF_TRY(sender.admit(done));
    // The step that ends the stretch is a sample of its own.
    const std::uint64_t left = sender.count() - 1 - done;
    const bool ends = left == 0;
    if constexpr (kLoop == Loop::of_latencies && !S::kOnGpu) {
      if (sample_iterations == 1 && !ends) {
        const std::uint64_t until = done + sender.admitted(done, left);
        while (done < until && sample_iterations == 1) {
          PERF_TRY(take_steps<kLoop>(sender, step, repeat, cursor, 1, false));
          PERF_TRY(end_sample(1));
        }
        continue;
      }
    }
    const std::uint64_t count = steps_of_sample(sender, done, left);
    if (ends && job.stretch.last) {
      // Earlier messages to the same slot must not overtake the one that is checked.
      PERF_TRY(sender.fence());
      cursor.mark_final();
    }
    PERF_TRY(
        take_steps<kLoop>(sender, step, repeat, cursor, static_cast<std::uint32_t>(count), ends));
    if (ends) break;
    PERF_TRY(end_sample(count));
  }
  PERF_TRY(signal_under_bidir<kLoop>(sender, Signal::data, Role::target));
  const auto stop = sender.stamp();
  sender.record(stop.ticks - previous, 1);
  sender.note_span(start, stop);
  sender.note(sender.report.sample_iterations, sample_iterations);
  return Status::ok;
}

}  // namespace perftest::kernel
