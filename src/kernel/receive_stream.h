// The target of a two-sided stream.
#pragma once

#include <cstdint>

#include "kernel/checked_stream.h"
#include "kernel/port_loops.h"

namespace perftest::kernel {

// Keeps a window of receives posted, and tells the initiator when the last has landed.
template <class S>
PERF_FN Status receive_stream(S& sender) {
  constexpr std::uint64_t kCheckpointBytes = 1 << 20;
  const Job& job = sender.job;
  RequestManager<S, Retire::oldest> requests(sender, job.outstanding, job.fc_window);
  Checker<S> checker(sender);
  Cursor cursor(sender.slice, job.stretch.first);
  // A clock reading for each small message would hold the stream up.
  const std::uint64_t between_checkpoints = kCheckpointBytes / (sender.slice.bytes + 1024) + 1;

  for (std::uint64_t done = 0, due = 0; done < sender.count(); ++done) {
    PERF_TRY(requests.make_room());
    PERF_TRY(sender.admit(done));
    if (job.check_all) PERF_TRY(checker.check_up_to(requests.retired()));
    if (sender.is_final(done)) {
      // Earlier messages to the same slot must not land on top of the one that is checked.
      PERF_TRY(sender.fence());
      cursor.mark_final();
    }
    const auto [request, closes] = requests.charge(done + 1 == sender.count());
    PERF_TRY(Receive::post(sender, cursor, request, closes));
    cursor.advance();
    if (done >= due) {
      PERF_TRY(sender.checkpoint(done, sender.now()));
      due = done + between_checkpoints;
    }
    if constexpr (S::kHasLoops) {
      // Only a step checks a message before its buffer is reused, or ends the stretch.
      while (has_runs(job) && !job.check_all && done < due && done + 2 < sender.count()) {
        const std::uint64_t before_last = sender.count() - 2 - done;
        auto count = static_cast<std::uint32_t>(
            sender.admitted(done + 1, before_last < due - done ? before_last : due - done));
        if (count == 0) break;
        PERF_TRY(post_in_port_loop<Call::receive>(sender, requests, cursor, count));
        done += count;
      }
    }
  }
  PERF_TRY(requests.drain());
  if (job.check_all) PERF_TRY(checker.check_up_to(requests.retired()));
  return sender.tell(Signal::data);
}

}  // namespace perftest::kernel
