// One sender as the measured loops see it: its group, port and job, and the waits built on them.
#pragma once

#include <cstdint>

#include "kernel/cursor.h"
#include "kernel/group.h"
#include "kernel/job.h"
#include "kernel/port.h"

namespace perftest::kernel {

template <Group G, Port<G> P>
class Sender {
 public:
  using Request = typename P::Request;

  const G group;
  P port;
  const Job& job;

  // `requests` has request_count() entries, which outlive every operation posted on them.
  PERF_FN Sender(const G& its_group, const P& its_port, const Job& its_job, Request* requests)
      : group(its_group), port(its_port), job(its_job), requests_(requests) {}

  // For operations that are posted and awaited one by one.
  PERF_FN Request& lone_request() const { return requests_[0]; }
  PERF_FN Request* batch_requests() const { return requests_ + 1; }

  PERF_FN Status test(Request& request) { return port.test(group, request); }

  // Every wait of every kernel is this loop, so every wait ends when the host says stop. `poll`
  // returns Status::pending for as long as there is reason to wait.
  template <class Poll>
  PERF_FN Status wait(Poll poll, bool yields) {
    for (std::uint64_t spins = 1;; ++spins) {
      const Status status = poll();
      if (status != Status::pending) return status;
      progress();
      // A long wait yields in any case: another program may be spinning on this core.
      if (yields || spins % kLongWaitSpins == 0) {
        PERF_TRY(check_stop());
        group.yield();
      }
    }
  }

  template <class Poll>
  PERF_FN Status wait(Poll poll) {
    return wait(poll, job.yields);
  }

  PERF_FN Status complete(Request& request) {
    return wait([&]() PERF_INLINE { return test(request); });
  }

  // Returns once everything put so far is in the peer's memory.
  PERF_FN Status flush() {
    PERF_TRY(port.flush(group, lone_request()));
    return complete(lone_request());
  }

  // Orders the signal after everything posted before it, and closes the batch.
  PERF_FN Status post_signal(Signal signal, std::uint64_t value, Request& request) {
    PERF_TRY(port.fence(group));
    const std::uint64_t word = job.slice.remote.signals + static_cast<std::uint64_t>(signal);
    return port.signal(group, word, value, request);
  }

  PERF_FN Status send_signal(Signal signal, std::uint64_t value) {
    PERF_TRY(post_signal(signal, value, lone_request()));
    return complete(lone_request());
  }

  PERF_FN const std::uint64_t* signal_word(Signal signal) const {
    return reinterpret_cast<const std::uint64_t*>(job.memory + job.slice.local.signals +
                                                  static_cast<std::uint64_t>(signal));
  }

  // The leader's reading of a word that others write.
  template <class Word>
  PERF_FN std::uint64_t observe(const Word* word) const {
    return group.share(group.leads() ? std::uint64_t{group.load(word)} : 0);
  }

  PERF_FN Status await_word(const std::uint64_t* word, std::uint64_t least, bool yields) {
    return wait([&]() PERF_INLINE { return observe(word) >= least ? Status::ok : Status::pending; },
                yields);
  }

  PERF_FN Status await_signal(Signal signal, std::uint64_t least) {
    return await_word(signal_word(signal), least, job.yields);
  }

  // Compares the message that has landed at the cursor with what the peer sent.
  PERF_FN Status check(const Cursor& cursor, std::uint64_t iteration) const {
    const std::uint64_t offset = group.first_difference(
        job.memory + cursor.landing(), job.memory + cursor.reference(), job.slice.bytes);
    if (offset == job.slice.bytes) return Status::ok;
    note(job.report->bad_iteration, iteration);
    note(job.report->bad_offset, offset);
    return Status::mismatch;
  }

  // Whether the stretch's iteration `index` carries the payload that is checked after the run.
  PERF_FN bool is_final(std::uint64_t index) const {
    return job.stretch.last && index + 1 == job.stretch.count;
  }

  PERF_FN void progress() {
    if (port.progress(group) && group.leads()) {
      group.store(&job.report->activity, job.report->activity + 1);
    }
  }

  // Tells the host how far the stretch has got, and asks whether to go on.
  PERF_FN Status checkpoint(std::uint64_t iterations) const {
    if (group.leads()) group.store(&job.report->progress, iterations);
    return check_stop();
  }

  // Sets a field that the host reads after the kernel has ended.
  PERF_FN void note(std::uint64_t& field, std::uint64_t value) const {
    if (group.leads()) field = value;
  }

  // A clock reading that cannot drift into the work before or after it.
  PERF_FN std::uint64_t settled_now() const {
    group.settle();
    const std::uint64_t ticks = group.share(group.now());
    group.settle();
    return ticks;
  }

  PERF_FN void record(std::uint64_t ticks, std::uint64_t iterations) const {
    if (group.leads()) job.histogram->record(ticks, iterations);
  }

 private:
  static constexpr std::uint64_t kLongWaitSpins = 1 << 14;

  PERF_FN Status check_stop() const {
    return observe(&job.control->stop) == 0 ? Status::ok : Status::stopped;
  }

  Request* requests_;
};

}  // namespace perftest::kernel
