// The ping-pong kernel: each side waits for the other's message before it sends its own.
//
// On a CPU, a change to the code around the wait can make the processor start on the answer early.
// Before trusting a lower figure, read "The form of a ping-pong's wait" in docs/performance.md.
#pragma once

#include <cstdint>

#include "kernel/commands.h"

namespace perftest::kernel {

template <Command kCommand, class S>
class PingPong {
  using Op = Operation<kCommand>;
  static constexpr bool kSends = kIsIn<kCommand, kTwoSided>;
  static constexpr bool kCounts = kIsIn<kCommand, kCounting>;

 public:
  PERF_FN explicit PingPong(S& sender)
      : sender_(sender),
        job_(sender.job),
        // A flag inside the data does not promise that the rest is there to be checked.
        flag_in_data_(S::kFlagsInData && !kCounts && !job_.fence && !job_.check_all),
        advances_(flag_in_data_ || sender.varies_messages()),
        cursor_(sender.slice, advances_ ? job_.stretch.first : 0) {}

  // The clock is read just after each ping has left, while the sender would be waiting anyway, so a
  // sample is one pong and the next ping. The last pong and the first ping make up one more. Under
  // a coarse clock a sample goes on, over further iterations, until the clock can measure it.
  PERF_FN Status initiate() {
    const auto start = sender_.stamp();
    std::uint64_t first_ping_ticks = 0;
    std::uint64_t previous = start.ticks;
    std::uint64_t unrecorded = 0;  // iterations since `previous`
    std::uint64_t done = 0;
    for (std::uint64_t until = 0; done < sender_.count();) {
      PERF_TRY(admit_run(done, until));
      for (; done < until; ++done) {
        PERF_TRY(post(done));
        PERF_TRY(expect());
        const std::uint64_t now = sender_.now();
        if (done == 0) {
          first_ping_ticks = now - start.ticks;
          previous = now;
        } else if (S::kHasCoarseClock && now - previous < job_.least_sample_ticks) {
          ++unrecorded;
        } else {
          sender_.record(now - previous, unrecorded + 1);
          sender_.mark(done, now);
          previous = now;
          unrecorded = 0;
        }
        PERF_TRY(finish_sending(done, now));
        PERF_TRY(receive(done));
        if (advances_) cursor_.advance();
      }
    }
    const auto stop = sender_.stamp();
    sender_.record(stop.ticks - previous + first_ping_ticks, unrecorded + 1);
    sender_.note_span(start, stop);
    sender_.note(sender_.report.completed, done);
    PERF_TRY(sender_.admit(done));
    return sender_.flush();
  }

  PERF_FN Status respond() {
    for (std::uint64_t done = 0, until = 0; done < sender_.count();) {
      PERF_TRY(admit_run(done, until));
      for (; done < until; ++done) {
        PERF_TRY(expect());
        PERF_TRY(receive(done));
        PERF_TRY(post(done));
        PERF_TRY(finish_sending(done, sender_.now()));
        if (advances_) cursor_.advance();
      }
    }
    return sender_.flush();
  }

 private:
  // Waits until the iteration `first` may start, and sets `until` to the end of the run that may
  // follow without further checks. Those would be part of the latency if each iteration made them.
  // The stretch's last iteration is a run of its own, so the final message can be marked here.
  PERF_FN Status admit_run(std::uint64_t first, std::uint64_t& until) {
    PERF_TRY(sender_.admit(first));
    const std::uint64_t before_last = sender_.count() - 1 - first;
    until = first + (before_last == 0 ? 1 : sender_.admitted(first, before_last));
    if (!sender_.is_final(first)) return Status::ok;
    cursor_.mark_final();
    return sender_.fence();
  }

  PERF_FN Status post(std::uint64_t index) {
    auto& request = sender_.lone_request();
    if constexpr (kCommand == Command::add && S::kHasAtomicInstructions) {
      // Closing the batch would wait for the add to arrive, which the peer's answer shows anyway.
      return Op::post(sender_, cursor_, request, false);
    } else if constexpr (kSends || kCounts) {
      // The message or the command's own counter serves as the flag.
      return Op::post(sender_, cursor_, request, true);
    } else {
      if constexpr (S::kFlagsInData) {
        if (flag_in_data_) {
          return PERF_POST(sender_, put_flagged(sender_.group, cursor_.outgoing(), request));
        }
      }
      PERF_TRY(Op::post(sender_, cursor_, request, false));
      return sender_.post_signal(Signal::data, job_.stretch.first + index + 1, 1, request);
    }
  }

  PERF_FN Status expect() {
    if constexpr (kSends) {
      return Receive::post(sender_, cursor_, *sender_.batch_requests(), true);
    } else {
      return Status::ok;
    }
  }

  PERF_FN Status finish_sending(std::uint64_t index, std::uint64_t now) {
    PERF_TRY(sender_.checkpoint(index + 1, now));
    PERF_TRY(sender_.complete(sender_.lone_request()));
    return job_.quiet_each ? sender_.flush() : Status::ok;
  }

  PERF_FN Status receive(std::uint64_t index) {
    const std::uint64_t iteration = job_.stretch.first + index;
    if constexpr (kSends) {
      PERF_TRY(sender_.complete(*sender_.batch_requests()));
    } else if constexpr (kCommand == Command::add) {
      return await_sum(iteration + 1);
    } else {
      if (flag_in_data_) return await_flag();
      const Signal signal = kCounts ? Signal::counter : Signal::data;
      if constexpr (S::kWaitsUntil) {
        if (job_.wait_until) sender_.port.wait_for_word(sender_.signal_word(signal), iteration + 1);
      }
      PERF_TRY(sender_.await_signal(signal, iteration + 1));
    }
    return job_.check_all ? sender_.check(cursor_, iteration) : Status::ok;
  }

  // A narrow counter wraps round.
  PERF_FN Status await_sum(std::uint64_t sum) {
    if (sender_.slice.bytes == sizeof sum) return sender_.await_signal(Signal::counter, sum);
    const auto* word = reinterpret_cast<const std::uint32_t*>(sender_.signal_word(Signal::counter));
    return sender_.wait([&]() PERF_INLINE {
      return sender_.observe(word) == static_cast<std::uint32_t>(sum) ? Status::ok
                                                                      : Status::pending;
    });
  }

  PERF_FN Status await_flag() {
    const std::uint64_t last = sender_.slice.bytes - 1;
    const auto* flag =
        reinterpret_cast<const std::uint8_t*>(job_.memory + cursor_.landing() + last);
    const std::uint8_t tag = tag_at(cursor_.source_position() + last);
    return sender_.wait([&]() PERF_INLINE {
      if constexpr (S::kWaitsUntil) {
        if (job_.wait_until) sender_.port.wait_for_tag(flag, tag);
      }
      return (sender_.observe(flag) & kTagMask) == tag ? Status::ok : Status::pending;
    });
  }

  S& sender_;
  const Job& job_;
  bool flag_in_data_;
  bool advances_;
  Cursor cursor_;
};

}  // namespace perftest::kernel
