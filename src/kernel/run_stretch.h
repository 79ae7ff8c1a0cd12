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
    return sender.send_signal(Signal::ready, job.stretch.number, 1);
  }
  PERF_TRY(sender.send_signal(Signal::ready, job.stretch.number, 1));
  PERF_TRY(sender.await_word(ready, job.stretch.number, /*yields=*/true));
  PERF_TRY(sender.flush());
  if (sender.group.leads()) sender.group.fetch_add(job.arrivals, 1);
  return sender.await_word(job.arrivals, job.stretch.number * job.senders, job.yields);
}

// A target that takes no part in the pattern returns right after meeting the initiator. On a
// transport that needs it, its backend goes on calling progress() until the stretch is over.
template <Command kCommand, class S>
PERF_FN Status play_role(S& sender) {
  const Job& job = sender.job;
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

// How it ends is in the sender's Report.
template <Command kCommand, Group G, Port<G> P>
PERF_FN void run_stretch(const G& group, const P& port, const Job& job, std::uint32_t index,
                         typename P::Request* requests) {
  Sender<G, P> sender(group, port, job, index, requests);
  Status status = Status::ok;
  if constexpr (Attaches<P, G>) {
    const bool fetches = job.role == Role::initiator && !Operation<kCommand>::kPushes;
    status = sender.port.attach(group, index, requests, fetches);
  }
  if (status == Status::ok) status = meet(sender);
  if (status == Status::ok) status = play_role<kCommand>(sender);
  if (group.leads()) group.store(&sender.report.status, static_cast<std::uint64_t>(status));
}

}  // namespace perftest::kernel
