// The half of a transport that a kernel sees: a small copyable struct with inline members.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "kernel/job.h"
#include "kernel/portable.h"

namespace perftest::kernel {

// Offsets into this rank's region and the peer's.
struct Transfer {
  std::uint64_t local;
  std::uint64_t remote;
  std::uint64_t bytes;
};

// A 64-bit word at the peer, which only this sender writes, goes up by `step` to `value`. A port
// may add the step or store the value.
struct Count {
  std::uint64_t remote;
  std::uint64_t value;
  std::uint64_t step;
};

// An atomic operation on a word in the peer's region.
struct Atomic {
  std::uint64_t remote;
  std::uint64_t bytes;
  Operands* operands;
};

// One end of a two-sided message, in this rank's region.
struct Message {
  std::uint64_t local;
  std::uint64_t bytes;
  bool synchronous = false;  // a send completes only once it has been matched
  bool checked = false;      // a receive will be read, so a port must not leave its data elsewhere
};

// Operations are posted in batches. All those of a batch name the same request, and the last has
// `closes` set: it must start everything posted so far, and once test() returns ok for the request,
// the whole batch is complete (sources are reusable, fetched data is here). A transport whose
// completions cover earlier operations may ignore the request of the others. A request starts out
// value-initialised, and is reused once test() has returned ok.
//
// All lanes of the group make each call with the same arguments, and get the same answer. No call
// should wait for the peer. The kernel does the waiting, because only it knows when to give up. A
// port that does block, as some of MPI's calls do, costs its rank the worker if the peer stops.
template <class P, class G>
concept Port = std::is_trivially_copyable_v<P> &&
    requires(P port, const G group, typename P::Request& request) {
  // ok, pending or an error.
  { port.test(group, request) } -> std::same_as<Status>;
  // Lets the transport work. True if anything moved.
  { port.progress(group) } -> std::same_as<bool>;
};

// For the commands of kCopies. Those of kAtomics also need
//   port.template atomic<kCommand>(group, Atomic, request, closes)
// and a sender's atomics take effect in the order of their posting.
template <class P, class G>
concept OneSidedPort = Port<P, G> &&
    requires(P port, const G group, Transfer transfer, typename P::Request& request, bool closes,
             Count count) {
  { port.put(group, transfer, request, closes) } -> std::same_as<Status>;
  { port.get(group, transfer, request, closes) } -> std::same_as<Status>;
  // Raises the word, and closes the batch.
  { port.signal(group, count, request) } -> std::same_as<Status>;
  // Raises the word by one, with an atomic add where the transport has one.
  { port.increment(group, count, request, closes) } -> std::same_as<Status>;
  // Earlier operations take effect before later ones.
  { port.fence(group) } -> std::same_as<Status>;
  // A flush is a batch of its own, posted when all other batches are complete. The flush completes
  // when their data is in the peer's memory.
  { port.flush(group, request) } -> std::same_as<Status>;
};

// For the commands of kTwoSided. Sends match receives in the order of their posting. A request may
// be tested while its batch is being filled.
template <class P, class G>
concept TwoSidedPort = Port<P, G> &&
    requires(P port, const G group, Message message, typename P::Request& request, bool closes) {
  { port.send(group, message, request, closes) } -> std::same_as<Status>;
  { port.receive(group, message, request, closes) } -> std::same_as<Status>;
  // A token is a message without data, which only marks a point in time, in a batch of its own.
  { port.send_token(group, request) } -> std::same_as<Status>;
  { port.receive_token(group, request) } -> std::same_as<Status>;
};

// A port whose posting calls may answer Status::pending, having posted nothing. The kernel then
// repeats the call.
template <class P>
concept Refuses = P::kRefuses;

// A port that can spread a sender's batches over channels (Job::scatters), and orders nothing
// between the channels. A completion must then mean that the data has arrived, and test() must
// return ok for any request that has no closed batch in flight.
template <class P>
concept HasChannels = P::kHasChannels;

// A port on which one test can complete many batches, if the oldest is always the one tested.
template <class P>
concept RetiresInOrder = P::kRetiresInOrder;

// A port whose library only the sender's thread may call. The sender calls attend() at least some
// twenty times a second, so that the port can move the control channel's messages if MPI carries
// them.
template <class P>
concept Attends = requires(P port) {
  port.attend();
};

// A port whose progress() both answers the peer and makes the peer's writes visible to this thread.
// answer() only answers, which is quicker, and does not say whether anything moved.
template <class P>
concept Answers = requires(P port) {
  port.answer();
};

// A port whose library has waits of its own, for --wait-until. wait_for_word() returns once the
// word has reached `least`. wait_for_tag() returns once the bytes around `byte` have changed, or at
// once if `byte` has the tag already.
template <class P>
concept WaitsUntil = requires(P port, const std::uint64_t* word, std::uint64_t least,
                              const std::uint8_t* byte, std::uint8_t tag) {
  port.wait_for_word(word, least);
  port.wait_for_tag(byte, tag);
};

// A put, in a batch of its own, whose last byte the peer polls. That byte lands last, as far as the
// transport has a say in it. Over a port without this, a ping-pong sends a flag of its own.
template <class P, class G>
concept FlagsInData = requires(P port, const G group, Transfer transfer,
                               typename P::Request& request) {
  { port.put_flagged(group, transfer, request) } -> std::same_as<Status>;
};

// A port whose library finishes most puts inside the call, so that they need no place in the
// window. put_burst() repeats one put, and counts `left` down to zero. The burst stops sooner at
// the first put that did not finish, which stays in the request's batch and is not counted. The
// kernel need not close that batch.
template <class P>
concept PutsInBursts = requires(P port, Transfer transfer, typename P::Request& request,
                                std::uint32_t& left) {
  { port.put_burst(transfer, request, left) } -> std::same_as<Status>;
};

// get_burst() does the same for gets that go one at a time, and settles the group after each.
template <class P, class G>
concept GetsInBursts = requires(P port, const G group, Transfer transfer,
                                typename P::Request& request, std::uint32_t& left) {
  { port.get_burst(group, transfer, request, left) } -> std::same_as<Status>;
};

enum class Call : std::uint8_t { put, get, send, synchronous_send, receive };

// Transfers of one size that lie `stride` bytes apart on both sides. Sends and receives have no use
// for the remote offset.
struct TransferRun {
  Transfer first;
  std::uint64_t stride;
};

// A port that repeats a Call in loops of its own, which are shorter than the kernel's.
//   port.template extend_batch<kCall>(TransferRun, request, count, closes)
// posts `count` operations to the open batch. `closes` applies to the last of them.
//   port.template replace_batches<kCall>(TransferRun, oldest, count)
// goes through `count` adjacent requests, each of which has a closed batch of one operation. It
// tests each, and posts a new such batch in its place. It stops at the first that is not complete,
// or sooner, and sets `count` to the number replaced.
template <class P>
concept HasLoops = P::kHasLoops && RetiresInOrder<P>;

// A port whose library blocks until a put or a get has arrived, and so needs no request for one.
// With nothing else in flight, this call returns once the data is in place:
//   port.template transfer_and_wait<kCall>(Transfer)
template <class P>
concept WaitsForTransfers = P::kWaitsForTransfers;

// A port whose atomics are instructions of the issuing lane, with their operands in registers. Its
// adds add one, and have no Operands. Those that fetch return what the word held, to all lanes:
//   port.template fetch<kCommand>(group, Atomic, value, expected)
template <class P>
concept HasAtomicInstructions = P::kHasAtomicInstructions;

// A port that keeps state for its sender is told, before each stretch, which sender that is, where
// its requests are, and whether it will fetch data. It may answer Status::unsupported.
template <class P, class G>
concept Attaches = requires(P port, const G group, std::uint32_t sender,
                            typename P::Request* requests, bool fetches) {
  { port.attach(group, sender, requests, fetches) } -> std::same_as<Status>;
};

}  // namespace perftest::kernel
