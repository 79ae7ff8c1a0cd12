// Flow control for one sender on any transport: at most -O operations unretired, -F of them to a
// completion.
#pragma once

#include <cstdint>

#include "kernel/portable.h"

namespace perftest::kernel {

PERF_FN std::uint32_t slot_count(std::uint32_t outstanding, std::uint32_t fc_window) {
  return (outstanding - 1) / fc_window + 1;
}

// The requests that one Sender needs: one for each slot, and its lone request.
PERF_FN std::uint32_t request_count(std::uint32_t outstanding, std::uint32_t fc_window) {
  return slot_count(outstanding, fc_window) + 1;
}

enum class Retire : std::uint8_t {
  any,     // whichever batch is found complete
  oldest,  // in posting order, so that retired() counts a prefix of the operations
};

// Each slot holds one batch: -F operations, or in the last slot what is left of -O. The slots fill
// in order, and nothing is polled until the window is full; from then on the slot that retires is
// the one that fills next. A slot's size and state thus follow from a few counters, which every
// lane keeps for itself, and the requests are all the storage there is.
//
// Call make_room() before each charge(), and drain() after the operation that ends the run.
template <class S, Retire kRetire = Retire::any>
class RequestManager {
 public:
  using Request = typename S::Request;

  struct Charge {
    Request& request;  // of the operation's batch
    bool closes;       // it is the last of that batch
  };

  PERF_FN RequestManager(S& sender, std::uint32_t outstanding, std::uint32_t fc_window)
      : sender_(sender),
        requests_(sender.batch_requests()),
        slots_(slot_count(outstanding, fc_window)),
        full_batch_(fc_window),
        last_batch_(outstanding - (slots_ - 1) * fc_window) {}

  // Waits, if the window is full, until a batch has retired.
  PERF_FN Status make_room() {
    if (room_ > 0) return Status::ok;
    if (opened_ < slots_) {
      current_ = opened_++;
    } else {
      PERF_TRY(find_complete_slot());
      retired_ += capacity(current_);
    }
    room_ = capacity(current_);
    return Status::ok;
  }

  // Counts one operation, which the caller must then post as told.
  PERF_FN Charge charge(bool ends_run) {
    --room_;
    return {requests_[current_], room_ == 0 || ends_run};
  }

  // Retires everything that was posted.
  PERF_FN Status drain() {
    for (std::uint32_t slot = 0; slot < opened_; ++slot) {
      PERF_TRY(sender_.complete(requests_[slot]));
      retired_ += capacity(slot) - (slot == current_ ? room_ : 0);
    }
    opened_ = 0;
    room_ = 0;
    return Status::ok;
  }

  PERF_FN std::uint64_t retired() const { return retired_; }

 private:
  PERF_FN std::uint32_t capacity(std::uint32_t slot) const {
    return slot + 1 == slots_ ? last_batch_ : full_batch_;
  }

  PERF_FN std::uint32_t after(std::uint32_t slot) const {
    return slot + 1 == slots_ ? 0 : slot + 1;
  }

  // Moves current_ to a slot whose batch is complete. A transport that completes at once has
  // finished the newest batch and one that completes in order the next along, so both take constant
  // time at any window. A third probe roves over all slots for those that do neither.
  PERF_FN Status find_complete_slot() {
    const std::uint32_t oldest = after(current_);
    if constexpr (kRetire == Retire::oldest) {
      current_ = oldest;
      return sender_.complete(requests_[oldest]);
    } else {
      const Status newest = sender_.test(requests_[current_]);
      if (newest != Status::pending) return newest;
      std::uint32_t rover = oldest;
      return sender_.wait([&]() PERF_INLINE {
        current_ = oldest;
        const Status status = sender_.test(requests_[current_]);
        if (status != Status::pending) return status;
        rover = after(rover);
        current_ = rover;
        return sender_.test(requests_[current_]);
      });
    }
  }

  S& sender_;
  Request* requests_;
  std::uint32_t slots_;
  std::uint32_t full_batch_;
  std::uint32_t last_batch_;
  std::uint32_t opened_ = 0;   // slots in use; all but the current one hold a closed batch
  std::uint32_t current_ = 0;  // the slot being filled
  std::uint32_t room_ = 0;     // operations that its batch can still take
  std::uint64_t retired_ = 0;
};

}  // namespace perftest::kernel
