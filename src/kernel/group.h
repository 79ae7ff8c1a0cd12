// What a kernel needs from the threads that make up one sender. Each backend supplies a group for
// each level.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace perftest::kernel {

// Every lane of a sender runs the kernel, and all take the same branches: whatever a lane could see
// differently from the others (a clock, a word that the peer writes) goes through share().
template <class G>
concept Group = requires(const G group, std::uint64_t value, std::uint64_t* word,
                         const std::uint8_t* byte, const std::byte* data) {
  // True in exactly one lane, which does the sender's bookkeeping.
  { group.leads() } -> std::same_as<bool>;
  // All lanes call share(). Each gets the leading lane's value, and sees what that lane saw.
  { group.share(value) } -> std::same_as<std::uint64_t>;
  // All lanes call this. Returns the first offset at which two ranges differ, else their length.
  { group.first_difference(data, data, value) } -> std::same_as<std::uint64_t>;

  // The finest clock at hand, for samples. The tick rate may vary, and differ among senders.
  { group.now() } -> std::same_as<std::uint64_t>;
  // A constant-rate clock that all senders of a rank share, given a fresh reading of now().
  { group.wall(value) } -> std::same_as<std::uint64_t>;
  // Keeps later instructions from starting until earlier ones have finished.
  group.settle();
  // A wait looks at the stop word, and yields, once in this many polls.
  { G::kLongWaitPolls } -> std::convertible_to<std::uint64_t>;
  // Offers the core to another thread.
  group.yield();

  // For words that the peer or the host also use: an acquiring load, a releasing store, and a store
  // that orders nothing.
  { group.load(word) } -> std::same_as<std::uint64_t>;
  { group.load(byte) } -> std::same_as<std::uint8_t>;
  group.store(word, value);
  group.publish(word, value);
  // Adds to a word that the rank's other senders add to as well. Returns the word's previous value.
  { group.fetch_add(word, value) } -> std::same_as<std::uint64_t>;
  // For the words of a histogram, which the backend may share among senders: an addition, a minimum
  // and a maximum.
  group.tally(word, value);
  group.widen(word, word, value);
};

// A group whose now() may stand still for a good part of a round trip.
template <class G>
concept HasCoarseClock = G::kHasCoarseClock;

// A group that runs on the host, and so can call a SenderControl.
template <class G>
concept TakesControl = G::kTakesControl;

}  // namespace perftest::kernel
