// The stream kernel: operations follow one another as fast as the window allows.
#pragma once

#include "kernel/commands.h"
#include "kernel/request_manager.h"
#include "kernel/timed_loop.h"

namespace perftest::kernel {

template <Command kCommand, class S>
PERF_FN Status stream(S& sender) {
  using Op = Operation<kCommand>;
  RequestManager<S> requests(sender, sender.job.outstanding, sender.job.fc_window);

  const auto step = [&](const Cursor& cursor, bool ends) PERF_INLINE {
    PERF_TRY(requests.make_room());
    const auto [request, closes] = requests.charge(ends);
    PERF_TRY(Op::post(sender, cursor, request, closes));
    if (!ends) return Status::ok;
    PERF_TRY(requests.drain());
    return Op::kPushes ? sender.flush() : Status::ok;
  };
  PERF_TRY(timed_loop(sender, step));
  sender.note(sender.report.completed, requests.retired());
  return Status::ok;
}

}  // namespace perftest::kernel
