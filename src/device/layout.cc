#include "device/layout.h"

#include <algorithm>
#include <utility>

#include "core/errors.h"
#include "core/units.h"
#include "kernel/cursor.h"

namespace perftest::device {
namespace {

static_assert(kSlotAlignment % kernel::kTagBytes == 0);

// The distance from a sender's first byte to its last, in the source or the destination, whichever
// is longer.
std::uint64_t extent_bytes(const Spec& spec) {
  if (spec.pieces.size() == 1) return std::max<std::uint64_t>(share_bytes(spec, 0), 1);
  return spec.pieces.back() + std::max(piece_starts(spec, End::source).back(),
                                       piece_starts(spec, End::destination).back());
}

}  // namespace

Layout::Layout(const Spec& spec)
    : spec_(spec),
      stride_(round_up(extent_bytes(spec), kSlotAlignment)),
      slots_(std::max<std::uint64_t>(
          divide_up(divide_up(spec.working_set_bytes, spec.senders), stride_),
          spec.verify == Verify::all ? spec.outstanding : 1)) {
  // Far beyond any host, and far enough below 2^64 that no offset can overflow.
  constexpr double kMostBytes = 0x1p56;
  if (static_cast<double>(stride_) * static_cast<double>(slots_) * spec.senders > kMostBytes) {
    throw Unavailable("the buffers would take more than 64 PiB of memory");
  }
}

bool Layout::holds_source(Role role) const {
  if (is_in(spec_.command(), kAtomics)) return false;
  if (spec_.pattern == Pattern::ping_pong || spec_.bidir || spec_.self_endpoint) return true;
  return (role == Role::initiator) != is_in(spec_.command(), kFetches);
}

bool Layout::holds_counter(Role role) const {
  return is_in(spec_.command(), kCounting) && (spec_.pattern == Pattern::ping_pong ||
                                               spec_.self_endpoint || spec_.initiates(other(role)));
}

bool Layout::holds_reference(Role role) const {
  return spec_.verify == Verify::all && holds_destination(role);
}

// A ping-pong and --verify all read every message, and could take one of warm-up's for a timed one.
// In a working set, the timed run would start on just the slots that warm-up has left in the
// caches.
bool Layout::keeps_warm_destination() const {
  return slots_ == 1 && spec_.pattern != Pattern::ping_pong && spec_.verify != Verify::all;
}

std::uint64_t Layout::source_bytes() const { return destination_bytes() + kernel::kFinalShift; }

std::uint64_t Layout::footprint_bytes() const {
  return (source_bytes() + destination_bytes()) * spec_.senders;
}

// Large buffers start on 4 KiB, so that a copy's speed does not depend on what lies before them.
// That is not the host's page size, because two hosts with different pages need one layout.
std::uint64_t Layout::alignment() const {
  return destination_bytes() >= kPageBytes ? kPageBytes : kernel::kLineBytes;
}

// A source is aligned at the point where the timed messages start. Otherwise each message would
// span one more page, which a library would have to pin.
std::uint64_t Layout::source_lead() const { return alignment() - kernel::kEvenLapShift; }

// No two buffers share a cache line.
std::uint64_t Layout::padded(std::uint64_t bytes) const {
  return round_up(bytes, std::max(alignment(), kernel::kLongestLineBytes));
}

std::uint64_t Layout::signal_bytes() const {
  return round_up(kernel::kSignalBytes * spec_.senders, kPageBytes);
}

std::uint64_t Layout::sender_bytes(Role role) const {
  return (holds_source(role) ? padded(source_lead() + source_bytes()) : 0) +
         (holds_destination(role) ? padded(destination_bytes()) : 0) +
         (holds_reference(role) ? padded(source_lead() + source_bytes()) : 0);
}

std::uint64_t Layout::region_bytes(Role role) const {
  return signal_bytes() + round_up(sender_bytes(role) * spec_.senders, kPageBytes);
}

kernel::Areas Layout::first_areas(Role role) const {
  std::uint64_t next = signal_bytes();
  const auto take = [&](bool held, std::uint64_t lead, std::uint64_t bytes) -> std::uint64_t {
    return held ? std::exchange(next, next + padded(lead + bytes)) + lead : 0;
  };
  kernel::Areas areas;
  areas.source = take(holds_source(role), source_lead(), source_bytes());
  areas.destination = take(holds_destination(role), 0, destination_bytes());
  areas.reference = take(holds_reference(role), source_lead(), source_bytes());
  return areas;
}

kernel::Slicing Layout::slicing(Role role) const {
  const std::uint64_t least = share_bytes(spec_, spec_.senders - 1);
  return {{least, stride_, slots_, first_areas(role), first_areas(other(role))},
          static_cast<std::uint32_t>(iteration_bytes(spec_) - least * spec_.senders),
          sender_bytes(role),
          sender_bytes(other(role))};
}

}  // namespace perftest::device
