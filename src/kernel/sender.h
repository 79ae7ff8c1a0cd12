// One sender as the measured loops see it: its group, port and job, and the waits built on them.
#pragma once

#include <cstdint>

#include "kernel/cursor.h"
#include "kernel/group.h"
#include "kernel/job.h"
#include "kernel/port.h"
#include "kernel/request_manager.h"

namespace perftest::kernel {

struct Stamp {
  std::uint64_t ticks;
  std::uint64_t wall;
};

template <Group G, Port<G> P>
class Sender {
 public:
  using Request = typename P::Request;

  static constexpr bool kOnGpu = G::kOnGpu;
  static constexpr bool kHasCoarseClock = HasCoarseClock<G>;
  static constexpr bool kFlagsInData = FlagsInData<P, G>;
  static constexpr bool kPutsInBursts = PutsInBursts<P>;
  static constexpr bool kGetsInBursts = GetsInBursts<P, G>;
  static constexpr bool kHasLoops = HasLoops<P>;
  static constexpr bool kHasAtomicInstructions = HasAtomicInstructions<P>;
  static constexpr bool kWaitsForTransfers = WaitsForTransfers<P>;
  static constexpr bool kWaitsUntil = WaitsUntil<P>;
  static constexpr Retire kRetire = RetiresInOrder<P> ? Retire::oldest : Retire::any;

  const G group;
  P port;
  const Job& job;
  const Slice slice;
  Report& report;
  // The iterations between two clock readings. The lasting copy is in the Report, which is slow to
  // reach from a GPU.
  std::uint64_t sample_iterations;

  // `requests` has request_count() entries, which outlive every operation posted on them.
  PERF_FN Sender(const G& its_group, const P& its_port, const Job& its_job, std::uint32_t index,
                 Request* requests)
      : group(its_group),
        port(its_port),
        job(its_job),
        slice(job.slicing.of(index)),
        report(job.reports[index]),
        sample_iterations(observe(&report.sample_iterations)),
        index_(index),
        requests_(requests),
        histogram_(job.histogram_count > 0 ? job.histograms + index % job.histogram_count
                                           : nullptr),
        counted_(job.stretch.first),
        next_mark_(index == 0 && !is_controlled() ? 1 : ~std::uint64_t{0}),
        last_checkpoint_(group.share(group.now())),
        permit_{is_controlled() ? 0 : ~std::uint64_t{0}, job.stretch.count} {}

  // The iterations of the stretch. Only admit() changes it.
  PERF_FN std::uint64_t count() const {
    return TakesControl<G> ? permit_.count : job.stretch.count;
  }

  // Returns once the iteration `index` may start. It ends the stretch only if count() then says so.
  PERF_FN Status admit(std::uint64_t index) {
    if constexpr (TakesControl<G>) {
      if (PERF_LIKELY(index < permit_.until)) return Status::ok;
      group.publish(&report.progress, index);
      return wait([&]() PERF_INLINE {
        Position position{index, histogram_};
        if (permit_.asks_pending) PERF_TRY(count_pending(position.pending_batches));
        permit_ = group.ask(*job.controls[index_], position);
        return index < permit_.until ? Status::ok : Status::pending;
      });
    } else {
      return Status::ok;
    }
  }

  // How many of `wanted` iterations from `index` on may follow each other, once that is admitted.
  PERF_FN std::uint64_t admitted(std::uint64_t index, std::uint64_t wanted) const {
    return TakesControl<G> && permit_.until - index < wanted ? permit_.until - index : wanted;
  }

  // If the control has asked for it, tells the peer that `posted` messages have gone before. The
  // signal joins a batch of the stream, so that nothing waits for it alone.
  PERF_FN Status announce(std::uint64_t posted, Request& request) {
    if constexpr (TakesControl<G> && OneSidedPort<P, G>) {
      if (PERF_LIKELY(posted < permit_.announce_at)) return Status::ok;
      const Count count{remote_word(Signal::arrived), posted, posted - announced_};
      announced_ = posted;
      return PERF_POST(*this, signal(group, count, request));
    } else {
      return Status::ok;
    }
  }

  // For operations that are posted and awaited one by one.
  PERF_FN Request& lone_request() const { return requests_[0]; }
  PERF_FN Request* batch_requests() const { return requests_ + 1; }

  PERF_FN Status test(Request& request) { return port.test(group, request); }

  // Every wait of every kernel is this loop, so it ends when the host says stop, unless the port
  // blocks in its library. `poll` returns Status::pending for as long as there is reason to wait.
  template <class Poll>
  PERF_FN Status wait(Poll poll, bool yields) {
    std::uint64_t idle_since = 0;
    for (std::uint64_t spins = 1;; ++spins) {
      const Status status = poll();
      if (status != Status::pending) return status;
      const bool moved = progress();
      if constexpr (!kOnGpu) {
        if (!PERF_LIKELY(!job.times_idling)) idle_since = moved ? 0 : add_idle_time(idle_since);
      }
      // A long wait yields in any case: another program may be spinning on this core.
      if (yields || spins % G::kLongWaitPolls == 0) {
        PERF_TRY(check_stop());
        group.yield();
      }
    }
  }

  template <class Poll>
  PERF_FN Status wait(Poll poll) {
    return wait(poll, job.yields);
  }

  // See PERF_POST.
  template <class Attempt>
  PERF_FN Status post(Attempt attempt) {
    if constexpr (Refuses<P>) {
      return wait(attempt);
    } else {
      return attempt();
    }
  }

  PERF_FN Status complete(Request& request) {
    return wait([&]() PERF_INLINE { return test(request); });
  }

  // Returns once everything put so far is in the peer's memory. This does not cover two-sided
  // messages, whose arrival only the receiver can know.
  PERF_FN Status flush() {
    if constexpr (OneSidedPort<P, G>) {
      PERF_TRY(PERF_POST(*this, flush(group, lone_request())));
      return complete(lone_request());
    } else {
      return Status::ok;
    }
  }

  // Everything posted so far takes effect before the rest of the batch that is being filled.
  PERF_FN Status fence() {
    if (TwoSidedPort<P, G> || (HasChannels<P> && job.scatters)) {
      for (std::uint32_t i = 0; i < request_count(job.outstanding, job.fc_window); ++i) {
        PERF_TRY(complete(requests_[i]));
      }
    }
    if constexpr (OneSidedPort<P, G>) {
      return PERF_POST(*this, fence(group));
    } else {
      return Status::ok;
    }
  }

  // Tells the peer that this side has reached a point. Each signal may be sent once in a stretch.
  PERF_FN Status tell(Signal signal) {
    if constexpr (OneSidedPort<P, G>) {
      return send_signal(signal, job.stretch.number, 1);
    } else {
      PERF_TRY(PERF_POST(*this, send_token(group, lone_request())));
      return complete(lone_request());
    }
  }

  PERF_FN Status hear(Signal signal, bool yields) {
    if constexpr (OneSidedPort<P, G>) {
      return await_word(signal_word(signal), job.stretch.number, yields);
    } else {
      PERF_TRY(
          wait([&]() PERF_INLINE { return port.receive_token(group, lone_request()); }, yields));
      return wait([&]() PERF_INLINE { return test(lone_request()); }, yields);
    }
  }

  // An atomic operation on the peer's counter, with this sender's operands of the given number. A
  // GPU keeps none in memory.
  PERF_FN Atomic atomic(std::uint32_t operands) const {
    return {remote_word(Signal::counter), slice.bytes,
            kOnGpu ? nullptr : job.operands + std::uint64_t{index_} * job.outstanding + operands};
  }

  PERF_FN Count next_count() { return {remote_word(Signal::counter), ++counted_, 1}; }

  // Raises the peer's word by `step` to `value`, after everything posted before. Closes the batch.
  PERF_FN Status post_signal(Signal which, std::uint64_t value, std::uint64_t step,
                             Request& request) {
    PERF_TRY(fence());
    const Count count{remote_word(which), value, step};
    return PERF_POST(*this, signal(group, count, request));
  }

  PERF_FN Status send_signal(Signal signal, std::uint64_t value, std::uint64_t step) {
    PERF_TRY(post_signal(signal, value, step, lone_request()));
    return complete(lone_request());
  }

  PERF_FN const std::uint64_t* signal_word(Signal signal) const {
    return reinterpret_cast<const std::uint64_t*>(job.signals + slice.local.signals +
                                                  static_cast<std::uint64_t>(signal));
  }

  // Reads a word that others write. All lanes get the leading lane's reading.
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
    const std::byte* landed = job.memory + cursor.landing();
    const std::byte* sent = job.memory + cursor.reference();
    std::uint64_t before = 0;
    for (std::uint32_t i = 0; i < (job.strided ? job.pieces.count : 1); ++i) {
      const std::uint64_t bytes = job.strided ? job.pieces.lengths[i] : slice.bytes;
      const std::uint64_t offset =
          group.first_difference(landed + (job.strided ? job.pieces.landings[i] : 0),
                                 sent + (job.strided ? job.pieces.starts[i] : 0), bytes);
      if (offset != bytes) {
        note(report.bad_iteration, iteration);
        note(report.bad_offset, before + offset);
        return Status::mismatch;
      }
      before += bytes;
    }
    return Status::ok;
  }

  // With one slot and no reader, only the final message has to differ from the others. All others
  // can then repeat the first message, whose source is aligned.
  PERF_FN bool varies_messages() const { return slice.slots > 1 || job.check_all; }

  // Whether the stretch's iteration `index` carries the payload that is checked after the run.
  PERF_FN bool is_final(std::uint64_t index) const {
    return job.stretch.last && index + 1 == count();
  }

  // True if anything moved.
  PERF_FN bool progress() {
    const bool moved = port.progress(group);
    if (moved && group.leads()) group.publish(&report.activity, report.activity + 1);
    return moved;
  }

  // Now and then, tells the host how far the stretch has got and reads the stop word. From a GPU
  // that is a round trip over the bus. `now` is the same in all lanes.
  PERF_FN Status checkpoint(std::uint64_t iterations, std::uint64_t now) {
    if (PERF_LIKELY(now - last_checkpoint_ < job.checkpoint_ticks)) return Status::ok;
    last_checkpoint_ = now;
    if (group.leads()) group.publish(&report.progress, iterations);
    return check_stop();
  }

  // Records one of the TimeMarks, if another is due. `iterations` is below the stretch's count.
  PERF_FN void mark(std::uint64_t iterations, std::uint64_t now) {
    if (PERF_LIKELY(iterations < next_mark_)) return;
    const std::uint64_t step = job.stretch.count / TimeMarks::kMost + 1;
    const std::uint64_t number = iterations / step;
    if (number > 0 && group.leads()) job.marks->marks[number] = {iterations, now};
    next_mark_ = (number + 1) * step;
  }

  PERF_FN std::uint64_t now() const { return group.share(group.now()); }

  // Sets a field that the host reads after the kernel has ended.
  PERF_FN void note(std::uint64_t& field, std::uint64_t value) const {
    if (group.leads()) field = value;
  }

  // A clock reading that cannot drift into the work before or after it.
  PERF_FN Stamp stamp() const {
    group.settle();
    const std::uint64_t ticks = group.now();
    const std::uint64_t wall = group.wall(ticks);
    const Stamp stamp{group.share(ticks), wall};
    group.settle();
    return stamp;
  }

  PERF_FN void note_span(const Stamp& start, const Stamp& stop) const {
    note(report.start_wall, start.wall);
    note(report.stop_wall, stop.wall);
    if (index_ == 0 && group.leads()) {
      job.marks->marks[0] = {0, start.ticks};
      job.marks->marks[TimeMarks::kMost] = {job.stretch.count, stop.ticks};
    }
  }

  PERF_FN void record(std::uint64_t ticks, std::uint64_t iterations) const {
    // A sender that was preempted may come back on a processor whose clock is behind.
    if (static_cast<std::int64_t>(ticks) < 0) ticks = 0;
    if (group.leads()) histogram_->record(group, ticks, iterations);
  }

 private:
  PERF_FN bool is_controlled() const { return TakesControl<G> && job.controls != nullptr; }

  PERF_FN Status count_pending(std::uint32_t& batches) {
    for (std::uint32_t i = 0; i < slot_count(job.outstanding, job.fc_window); ++i) {
      const Status status = test(batch_requests()[i]);
      if (status != Status::ok && status != Status::pending) return status;
      if (status == Status::pending) ++batches;
    }
    return Status::ok;
  }

  PERF_FN std::uint64_t remote_word(Signal signal) const {
    return slice.remote.signals + static_cast<std::uint64_t>(signal);
  }

  // The clock is read only when there is nothing else to do, so a sender that is busy loses no
  // time.
  PERF_FN std::uint64_t add_idle_time(std::uint64_t since) {
    const std::uint64_t ticks = now();
    if (since != 0 && ticks > since) report.idle_ticks += ticks - since;
    return ticks;
  }

  PERF_FN Status check_stop() {
    if constexpr (Attends<P>) port.attend();
    return observe(job.stop) == 0 ? Status::ok : Status::stopped;
  }

  std::uint32_t index_;
  Request* requests_;
  Histogram* histogram_;
  std::uint64_t counted_;
  std::uint64_t next_mark_;
  std::uint64_t last_checkpoint_;
  Permit permit_;
  std::uint64_t announced_ = 0;
};

}  // namespace perftest::kernel
