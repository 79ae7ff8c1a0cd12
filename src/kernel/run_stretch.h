// The entry point of the kernels: one sender's part in one stretch.
#pragma once

#include "kernel/atomics.h"
#include "kernel/checked_stream.h"
#include "kernel/one_at_a_time.h"
#include "kernel/ping_pong.h"
#include "kernel/receive_stream.h"
#include "kernel/sender.h"
#include "kernel/stream.h"

namespace perftest::kernel {

// An untimed exchange with the peer's sender, then a barrier among the initiator's. The clock thus
// starts with the connection made in both directions and every thread of both ranks running.
template <class S>
PERF_FN Status meet(S& sender) {
  const Job& job = sender.job;
  // The initiator signals first. Writing this as a loop compiles one copy of each wait instead of
  // two.
  const bool answers = job.role == Role::target;
  for (int turn = 0; turn < 2; ++turn) {
    PERF_TRY((turn == 1) == answers ? sender.tell(Signal::ready)
                                    : sender.hear(Signal::ready, /*yields=*/true));
  }
  if (answers) return Status::ok;
  PERF_TRY(sender.flush());
  if (sender.group.leads()) sender.group.fetch_add(job.arrivals, 1);
  return sender.await_word(job.arrivals, job.stretch.number * job.senders, job.yields);
}

// Puts, gets and adds, other than in a ping-pong.
template <Command kCommand, class S>
PERF_FN Status play_one_sided(S& sender) {
  const Job& job = sender.job;
  if constexpr (kIsIn<kCommand, kPuts>) {
    if (job.check_all)
      return job.initiates() ? push_checked<kCommand>(sender) : receive_checked(sender);
  } else if constexpr (kCommand == Command::get) {
    if (job.check_all && job.initiates()) return fetch_checked<kCommand>(sender);
  }
  if (!job.initiates()) return sender.flush();
  return job.pattern == Pattern::stream ? stream<kCommand>(sender)
                                        : one_at_a_time<kCommand>(sender);
}

// A target that takes no part in the pattern returns right after meeting the initiator. If the
// transport needs it, the target's backend goes on calling progress() until the stretch is over.
template <Command kCommand, class S>
PERF_FN Status play_role(S& sender) {
  const Job& job = sender.job;
  const bool initiates = job.initiates();

  if constexpr (!kIsIn<kCommand, kFetches>) {
    if (job.pattern == Pattern::ping_pong) {
      PingPong<kCommand, S> ping_pong(sender);
      return initiates ? ping_pong.initiate() : ping_pong.respond();
    }
  }
  if constexpr (kIsIn<kCommand, kTwoSided>) {
    return initiates ? stream<kCommand>(sender) : receive_stream(sender);
  } else if constexpr (kIsIn<kCommand, kAtomics & kFetches>) {
    if (!initiates) return sender.flush();
    if constexpr (S::kHasAtomicInstructions) {
      return fetch_by_instruction<kCommand>(sender);
    } else {
      return job.pattern == Pattern::stream ? fetch_in_stream<kCommand>(sender)
                                            : fetch_one_at_a_time<kCommand>(sender);
    }
  } else {
    return play_one_sided<kCommand>(sender);
  }
}

// The sender's Report says how the stretch ended. With `kOnlyStreams` the job is a one-sided stream
// without --verify all, and the kernel holds no other loop.
template <Command kCommand, bool kOnlyStreams = false, Group G, Port<G> P>
PERF_FN void run_stretch(const G& group, const P& port, const Job& job, std::uint32_t index,
                         typename P::Request* requests) {
  static_assert(kIsIn<kCommand, kTwoSided> ? TwoSidedPort<P, G> : OneSidedPort<P, G>);
  Sender<G, P> sender(group, port, job, index, requests);
  Status status = job.scatters && !HasChannels<P> ? Status::unsupported : Status::ok;
  if constexpr (Attaches<P, G>) {
    const bool fetches = job.initiates() && kIsIn<kCommand, kFetches>;
    if (status == Status::ok) status = sender.port.attach(group, index, requests, fetches);
  }
  if (status == Status::ok) status = meet(sender);
  // A target has no clock of its own, so this is where its series starts.
  if (status == Status::ok && !job.initiates()) status = sender.admit(0);
  if (status == Status::ok) {
    if constexpr (kOnlyStreams) {
      status = job.initiates() ? stream<kCommand>(sender) : sender.flush();
    } else {
      status = play_role<kCommand>(sender);
    }
  }
  if (status == Status::ok) status = sender.admit(sender.count());
  if (group.leads()) group.store(&sender.report.status, static_cast<std::uint64_t>(status));
}

}  // namespace perftest::kernel
