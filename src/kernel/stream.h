// The stream kernel: operations follow one another as fast as the window allows.
#pragma once

#include "kernel/commands.h"
#include "kernel/request_manager.h"
#include "kernel/timed_loop.h"

namespace perftest::kernel {

// Under --bidir both ranks run it, and each of a two-sided stream's sends goes with a receive.
template <Command kCommand, class S>
PERF_FN Status stream(S& sender) {
  constexpr bool kSends = kIsIn<kCommand, kTwoSided>;
  const Job& job = sender.job;
  const bool receives = kSends && job.bidir;
  RequestManager<S, S::kRetire> requests(sender, job.outstanding, job.fc_window);

  const auto step = [&](const Cursor& cursor, bool ends) PERF_INLINE {
    PERF_TRY(requests.make_room());
    const auto [request, closes] = requests.charge(ends);
    PERF_TRY(Operation<kCommand>::post(sender, cursor, request, closes && !receives));
    if constexpr (kSends) {
      if (receives) PERF_TRY(Receive::post(sender, cursor, request, closes));
    }
    if (!ends) return Status::ok;
    PERF_TRY(requests.drain());
    if (kSends) return receives ? Status::ok : sender.hear(Signal::data, job.yields);
    return kIsIn<kCommand, kFetches> ? Status::ok : sender.flush();
  };
  if constexpr (kCommand == Command::put && S::kPutsInBursts) {
    const auto repeat = [&](auto& /*step*/, const Cursor& cursor, std::uint32_t left) PERF_INLINE {
      for (; left > 0; --left, requests.charge(false)) {
        PERF_TRY(requests.make_room());
        const std::uint32_t before = left;
        PERF_TRY(sender.port.put_burst(cursor.outgoing(), requests.open_request(), left));
        requests.count_finished(before - left);
        if (left == 0) break;
      }
      return Status::ok;
    };
    PERF_TRY(timed_loop<Loop::with_bidir>(sender, step, repeat));
  } else {
    PERF_TRY(timed_loop<Loop::with_bidir>(sender, step));
  }
  sender.note(sender.report.completed, requests.retired());
  return Status::ok;
}

}  // namespace perftest::kernel
