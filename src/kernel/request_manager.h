// Flow control for one sender on any transport: at most -O operations unretired, -F of them to a
// completion.
#pragma once

#include <cstdint>

#include "kernel/portable.h"

namespace perftest::kernel {

PERF_FN std::uint32_t slot_count(std::uint32_t outstanding, std::uint32_t fc_window) {
  return (outstanding - 1) / fc_window + 1;
}

// The requests that one Sender needs: one for each slot, and one for operations outside the window.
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
// Call make_room() before each charge(), and drain() once, after the operation that ends the run.
template <class S, Retire kRetire = Retire::any>
class RequestManager {
 public:
  using Request = typename S::Request;

  struct Charge {
    Request& request;  // of the operation's batch
    bool closes;       // no operation follows in that batch
  };

  PERF_FN RequestManager(S& sender, std::uint32_t outstanding, std::uint32_t fc_window)
      : sender_(sender),
        unopened_(slot_count(outstanding, fc_window)),
        full_batch_(fc_window),
        last_batch_(outstanding - (unopened_ - 1) * fc_window),
        first_(sender.batch_requests()),
        last_(first_ + (unopened_ - 1)),
        current_(first_) {}

  // Waits, if the window is full, until a batch has retired.
  PERF_FN Status make_room() {
    if (room_ > 0) return Status::ok;
    if (PERF_LIKELY(tries_newest_)) {
      // Many transports complete at once, and then the slot that last retired simply fills again.
      const Status newest = sender_.test(*current_);
      if (!PERF_LIKELY(newest == Status::ok)) {
        PERF_TRY(newest == Status::pending ? find_complete_slot() : newest);
      }
      retired_ += capacity_;
    } else if (unopened_ > 0) {
      select(last_ + 1 - unopened_--);
    } else {
      PERF_TRY(find_complete_slot());
      retired_ += capacity_;
      tries_newest_ = kRetire == Retire::any;
    }
    room_ = capacity_;
    return Status::ok;
  }

  // How many more operations the open batch can take.
  PERF_FN std::uint32_t room() const { return room_; }

  // Counts up to room() operations, which the caller must then post as told.
  PERF_FN Charge charge(bool ends_run, std::uint32_t operations = 1) {
    room_ -= operations;
    return {*current_, room_ == 0 || ends_run};
  }

  struct Batches {
    Request* first;
    std::uint32_t count;
  };

  // If the window is full, and has several batches of one operation each: the oldest batch, and
  // those that follow it up to the last slot. Otherwise none.
  PERF_FN Batches oldest_single_batches() const {
    if (full_batch_ > 1 || first_ == last_ || unopened_ > 0 || room_ > 0) return {nullptr, 0};
    Request* const oldest = after(current_);
    return {oldest, static_cast<std::uint32_t>(last_ + 1 - oldest)};
  }
  // Counts one or more of those batches as retired, and their slots as filled again.
  PERF_FN void count_replaced(std::uint32_t batches) {
    current_ = after(current_) + (batches - 1);
    retired_ += batches;
  }

  // Both are for operations that take no room, after make_room(): signals, and those that finish as
  // they are posted.
  PERF_FN Request& open_request() const { return *current_; }
  PERF_FN void count_finished(std::uint32_t operations) { retired_ += operations; }

  // Retires everything that was posted. The manager cannot be used afterwards.
  PERF_FN Status drain() {
    for (Request* slot = first_; slot != last_ + 1 - unopened_; ++slot) {
      PERF_TRY(sender_.complete(*slot));
      retired_ += capacity_of(slot) - (slot == current_ ? room_ : 0);
    }
    return Status::ok;
  }

  PERF_FN std::uint64_t retired() const { return retired_; }

 private:
  PERF_FN std::uint32_t capacity_of(const Request* slot) const {
    return slot == last_ ? last_batch_ : full_batch_;
  }

  PERF_FN Request* after(Request* slot) const { return slot == last_ ? first_ : slot + 1; }

  PERF_FN void select(Request* slot) {
    current_ = slot;
    capacity_ = capacity_of(slot);
  }

  // If completions come in order, the next slot along is the first to finish, and is found in
  // constant time at any window. For completions out of order, a second probe goes round all slots.
  PERF_FN Status find_complete_slot() {
    Request* const oldest = after(current_);
    Request* rover = oldest;
    Request* found = oldest;
    const auto probe = [&]() PERF_INLINE {
      found = oldest;
      const Status status = sender_.test(*found);
      if (status != Status::pending || kRetire == Retire::oldest) return status;
      found = rover = after(rover);
      return sender_.test(*found);
    };
    PERF_TRY(sender_.wait(probe));
    select(found);
    return Status::ok;
  }

  S& sender_;
  std::uint32_t unopened_;  // slots never used; the others, but for the current one, are closed
  std::uint32_t full_batch_;
  std::uint32_t last_batch_;
  Request* first_;
  Request* last_;
  Request* current_;            // the slot being filled
  std::uint32_t capacity_ = 0;  // the operations that the current slot holds when full
  std::uint32_t room_ = 0;      // the operations that the current slot can still take
  std::uint64_t retired_ = 0;
  bool tries_newest_ = false;
};

}  // namespace perftest::kernel
