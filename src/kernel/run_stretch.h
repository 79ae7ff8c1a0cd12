// The entry point of the kernels: one sender's part in one stretch.
#pragma once

#include "kernel/checked_stream.h"
#include "kernel/one_at_a_time.h"
#include "kernel/ping_pong.h"
#include "kernel/sender.h"
#include "kernel/stream.h"

namespace perftest::kernel {

// An untimed exchange with the peer's sender, then a barrier among the initiator's. The clock thus
// starts with the connection made in both directions and every thread of both ranks running.
template <class S>
PERF_FN Status meet(S& sender) {
  const Job& job = sender.job;
  const std::uint64_t* ready = sender.signal_word(Signal::ready);
  if (job.role == Role::target) {
    PERF_TRY(sender.await_word(ready, job.stretch.number, /*yields=*/true));
    return sender.send_signal(Signal::ready, job.stretch.number);
  }
  PERF_TRY(sender.send_signal(Signal::ready, job.stretch.number));
  PERF_TRY(sender.await_word(ready, job.stretch.number, /*yields=*/true));
  PERF_TRY(sender.flush());
  if (sender.group.leads()) sender.group.add(&job.control->arrivals, 1);
  return sender.await_word(&job.control->arrivals, job.stretch.number * job.senders, job.yields);
}

// A target that takes no part in the pattern returns right after meeting the initiator. On a
// transport that needs it, its backend goes on calling progress() until the stretch is over.
template <Command kCommand, Group G, Port<G> P>
PERF_FN Status run_stretch(const G& group, const P& port, const Job& job,
                           typename P::Request* requests) {
  using S = Sender<G, P>;
  S sender(group, port, job, requests);
  PERF_TRY(meet(sender));
  const bool initiates = job.role == Role::initiator;

  if constexpr (Operation<kCommand>::kPushes) {
    if (job.pattern == Pattern::ping_pong) {
      PingPong<kCommand, S> ping_pong(sender);
      return initiates ? ping_pong.initiate() : ping_pong.respond();
    }
    if (job.check_all) return initiates ? push_checked<kCommand>(sender) : receive_checked(sender);
  } else {
    if (job.check_all && initiates) return fetch_checked<kCommand>(sender);
  }
  if (!initiates) return sender.flush();
  return job.pattern == Pattern::stream ? stream<kCommand>(sender)
                                        : one_at_a_time<kCommand>(sender);
}

}  // namespace perftest::kernel
