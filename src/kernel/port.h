// The half of a transport that a kernel sees: a small copyable struct with inline members.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "kernel/portable.h"

namespace perftest::kernel {

// Offsets into this rank's region and the peer's.
struct Transfer {
  std::uint64_t local;
  std::uint64_t remote;
  std::uint64_t bytes;
};

// Operations are posted in batches. All those of a batch name the same request, and the last has
// `closes` set: it must start everything posted so far, and once test() returns ok for the request,
// the whole batch is complete (sources are reusable, fetched data is here). A transport whose
// completions cover earlier operations may ignore the request of the others. A request starts out
// value-initialised, and is reused once test() has returned ok.
//
// All lanes of the group make each call with the same arguments, and get the same answer. No call
// may wait for the peer; waiting is the kernel's business, because it knows when to give up.
template <class P, class G>
concept Port = std::is_trivially_copyable_v<P> &&
    requires(P port, const G group, Transfer transfer, typename P::Request& request, bool closes,
             std::uint64_t remote, std::uint64_t value) {
  { port.put(group, transfer, request, closes) } -> std::same_as<Status>;
  { port.get(group, transfer, request, closes) } -> std::same_as<Status>;
  // A put, in a batch of its own, whose last byte the peer polls. That byte lands last, as far as
  // the transport has a say in it.
  { port.put_flagged(group, transfer, request) } -> std::same_as<Status>;
  // Stores an aligned 64-bit word at the peer, and closes the batch.
  { port.signal(group, remote, value, request) } -> std::same_as<Status>;
  // Earlier operations take effect before later ones.
  { port.fence(group) } -> std::same_as<Status>;
  // A batch of its own, which completes when all earlier puts are in the peer's memory.
  { port.flush(group, request) } -> std::same_as<Status>;
  // ok, pending or an error.
  { port.test(group, request) } -> std::same_as<Status>;
  // Lets the transport work. True if anything moved.
  { port.progress(group) } -> std::same_as<bool>;
};

}  // namespace perftest::kernel
