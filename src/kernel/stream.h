// The stream kernel: operations follow one another as fast as the window allows.
#pragma once

#include "kernel/commands.h"
#include "kernel/port_loops.h"
#include "kernel/request_manager.h"
#include "kernel/timed_loop.h"

namespace perftest::kernel {

// Leaves the repetition of one put to the port, for as long as each finishes inside its call.
template <class S>
struct BurstsOfPuts {
  S& sender;
  RequestManager<S, S::kRetire>& requests;

  template <class Step>
  PERF_FN Status operator()(Step& /*step*/, const Cursor& cursor, std::uint32_t left) const {
    for (; left > 0; --left, requests.charge(false)) {
      PERF_TRY(requests.make_room());
      const std::uint32_t before = left;
      PERF_TRY(sender.port.put_burst(cursor.outgoing(), requests.open_request(), left));
      requests.count_finished(before - left);
      if (left == 0) break;
    }
    return Status::ok;
  }
};

// Under --bidir both ranks run it, and each of a two-sided stream's sends goes with a receive.
template <Command kCommand, class S>
PERF_FN Status stream(S& sender) {
  constexpr bool kSends = kIsIn<kCommand, kTwoSided>;
  const Job& job = sender.job;
  const bool receives = kSends && job.also_receives();
  RequestManager<S, S::kRetire> requests(sender, job.outstanding, job.fc_window);

  const auto step = [&](const Cursor& cursor, bool ends) PERF_INLINE {
    PERF_TRY(requests.make_room());
    const auto [request, closes] = requests.charge(ends);
    PERF_TRY(Operation<kCommand>::post(sender, cursor, request, closes && !receives));
    if constexpr (kSends) {
      if (receives) PERF_TRY(Receive::post(sender, cursor, request, closes));
    }
    if (!ends) return Status::ok;
    PERF_TRY(sender.announce(sender.count(), request));
    PERF_TRY(requests.drain());
    if (kSends) return receives ? Status::ok : sender.hear(Signal::data, job.yields);
    return kIsIn<kCommand, kFetches> ? Status::ok : sender.flush();
  };
  const auto announce = [&](std::uint64_t posted) PERF_INLINE {
    return sender.announce(posted, requests.open_request());
  };

  if constexpr (kCommand == Command::put && S::kPutsInBursts) {
    PERF_TRY(
        timed_loop<Loop::with_bidir>(sender, step, BurstsOfPuts<S>{sender, requests}, announce));
  } else if constexpr (kIsIn<kCommand, kSingleCalls> && S::kHasLoops) {
    // A step that also receives is more than one call.
    const InPortLoops<kCallOf<kCommand>, S, decltype(requests)> loops{
        .sender = sender, .requests = requests, .steps_only = receives || !has_runs(job)};
    PERF_TRY(timed_loop<Loop::with_bidir>(sender, step, loops, announce));
  } else {
    PERF_TRY(timed_loop<Loop::with_bidir>(sender, step, OneByOne{}, announce));
  }
  sender.note(sender.report.completed, requests.retired());
  return Status::ok;
}

}  // namespace perftest::kernel
