// Where every sender's buffers lie in the two ranks' regions. Both ranks compute the same layout.
#pragma once

#include <cstdint>

#include "core/spec.h"
#include "kernel/job.h"

namespace perftest::device {

constexpr Role other(Role role) { return role == Role::initiator ? Role::target : Role::initiator; }

class Layout {
 public:
  explicit Layout(const Spec& spec);

  bool holds_source(Role role) const;
  bool holds_destination(Role role) const { return holds_source(other(role)); }
  bool holds_reference(Role role) const;
  // Whether the timed run can do without a reset of the destination, which would undo what warm-up
  // has done to the caches. No message of warm-up can pass for the final one.
  bool keeps_warm_destination() const;
  bool holds_counter(Role role) const;  // a word that the peer raises with each message

  std::uint64_t slots() const { return slots_; }  // the messages that a sender's buffers hold
  std::uint64_t region_bytes(Role role) const;
  std::uint64_t source_bytes() const;  // one sender's source; the reference is as long
  std::uint64_t destination_bytes() const { return slots_ * stride_; }

  // All the memory that messages going one way come from or go to.
  std::uint64_t footprint_bytes() const;

  // A region starts with the signal words of all senders. Then come each sender's buffers.
  std::uint64_t signal_bytes() const;
  std::uint64_t sender_bytes(Role role) const;

  kernel::Slicing slicing(Role role) const;

 private:
  kernel::Areas first_areas(Role role) const;
  std::uint64_t alignment() const;
  std::uint64_t source_lead() const;
  std::uint64_t padded(std::uint64_t bytes) const;

  Spec spec_;
  std::uint64_t stride_;
  std::uint64_t slots_;
};

}  // namespace perftest::device
