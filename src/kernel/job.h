// What the host hands a sender's kernel, and what the host gets back, all as plain data.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/axes.h"
#include "kernel/histogram.h"

namespace perftest::kernel {

// Keeps words that different threads write apart, on CPUs that fetch cache lines in pairs too. It
// shapes the regions, so it is the same on every architecture.
inline constexpr std::uint64_t kLineBytes = 128;

// The longest cache line of any host, which is the A64FX's.
inline constexpr std::uint64_t kLongestLineBytes = 256;

// For memory that no other host sees.
#if defined(__aarch64__)
inline constexpr std::uint64_t kHostLineBytes = kLongestLineBytes;
inline constexpr std::uint64_t kOperandsBytes = kLongestLineBytes;
#else
inline constexpr std::uint64_t kHostLineBytes = kLineBytes;
inline constexpr std::uint64_t kOperandsBytes = 64;
#endif

// A sender's signal words, as offsets from Areas::signals. The peer writes them.
enum class Signal : std::uint64_t {
  ready = 0,          // the number of the stretch that the peer has entered
  arrived = 8,        // how many messages the peer had posted before this word; see SenderControl
  data = kLineBytes,  // how many messages the peer has delivered
  credit = 2 * kLineBytes,  // how many messages the peer has checked
  counter = 3 * kLineBytes  // what the commands of kCounting act on
};
inline constexpr std::uint64_t kSignalBytes = 4 * kLineBytes;
static_assert(kSignalBytes % kLongestLineBytes == 0, "two senders' signals would share a line");

// Where one sender's buffers start in one rank's region. Only those that the rank's role uses are
// set.
struct Areas {
  std::uint64_t signals = 0;
  std::uint64_t source = 0;
  std::uint64_t destination = 0;
  std::uint64_t reference = 0;  // a copy of the peer's source, to check every message against

  // The areas of a later sender, if each sender has `step` bytes of buffers.
  PERF_FN Areas after(std::uint64_t senders, std::uint64_t step) const {
    const std::uint64_t shift = senders * step;
    return {signals + senders * kSignalBytes, source + shift, destination + shift,
            reference + shift};
  }
};

// One sender's part of both regions. Message i uses slot i mod `slots`.
struct Slice {
  std::uint64_t bytes = 0;
  std::uint64_t stride = 0;
  std::uint64_t slots = 0;
  Areas local;
  Areas remote;
};

// The slices of all senders.
struct Slicing {
  Slice first;               // with the bytes that every sender has
  std::uint32_t longer = 0;  // this many senders carry one byte more
  std::uint64_t local_step = 0;
  std::uint64_t remote_step = 0;

  PERF_FN Slice of(std::uint32_t sender) const {
    return {first.bytes + (sender < longer ? 1 : 0), first.stride, first.slots,
            first.local.after(sender, local_step), first.remote.after(sender, remote_step)};
  }
};

// The elements of a message: arrays of `count` entries each.
struct Pieces {
  std::uint32_t count = 0;
  const std::uint64_t* starts = nullptr;  // of each element, within the message's source
  const std::uint64_t* lengths = nullptr;
  const std::uint64_t* indices = nullptr;   // put_partial: which element each put is part of
  const std::uint64_t* offsets = nullptr;   // and where in that element the part starts
  const std::uint64_t* landings = nullptr;  // of each element, within the destination
};

// An operand of an atomic operation, which has 4 or 8 bytes.
union Operand {
  std::uint64_t wide;
  std::uint32_t narrow;

  PERF_FN std::uint64_t get(std::uint64_t bytes) const { return bytes == 4 ? narrow : wide; }
  PERF_FN void set(std::uint64_t bytes, std::uint64_t value) {
    if (bytes == 4) {
      narrow = static_cast<std::uint32_t>(value);
    } else {
      wide = value;
    }
  }
};

// What one atomic operation reads and writes at its issuer, until it has completed.
struct alignas(kOperandsBytes) Operands {
  Operand value;
  Operand expected;
  Operand fetched;
};

// The first sender's clock at even steps through a stretch. The marks cut the stretch into
// segments.
struct TimeMarks {
  static constexpr std::uint64_t kMost = 32;
  struct Mark {
    std::uint64_t iterations;
    std::uint64_t ticks;
  };

  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array's members are not device functions
  Mark marks[kMost + 1];  // the start, the end, and in between some that stay zero
};

// A number of iterations between one start of the clock and its stop, on which both ranks agree.
struct Stretch {
  std::uint64_t number = 0;  // from 1, since the buffers were last reset
  std::uint64_t first = 0;   // iterations since the buffers were last reset
  std::uint64_t count = 0;   // at least 1
  bool last = false;         // the stretch ends with the payload that is checked afterwards
};

// What a SenderControl lets its sender do.
struct Permit {
  std::uint64_t until = 0;  // the iterations below this one may start
  std::uint64_t count = 0;  // of the stretch; it may still grow while `until` is below it
  // Once it has posted so many messages, a stream raises the peer's Signal::arrived.
  std::uint64_t announce_at = ~std::uint64_t{0};
  bool asks_pending = false;  // the sender's next Position is to have `pending_batches`
};

// Where a sender stands when it asks for a Permit.
struct Position {
  std::uint64_t index = 0;  // of the next iteration; the stretch's count once the sender is done
  const Histogram* samples = nullptr;
  std::uint32_t pending_batches = 0;  // of its window, that have not completed
};

// The host's hold on a CPU sender while a stretch runs. Through it the host paces the sender,
// lengthens the stretch without a pause, and learns when messages arrive.
class SenderControl {
 public:
  // Called on the sender's thread before an iteration that has no permit yet, until it has one.
  virtual Permit ask(Position position) = 0;

 protected:
  ~SenderControl() = default;
};

struct alignas(kHostLineBytes) Report {
  // The host reads these three while the kernel runs.
  std::uint64_t progress = 0;  // iterations posted in this stretch
  std::uint64_t activity = 0;  // changes whenever something else moves
  std::uint64_t status = 0;    // a Status; ok unless the sender has ended with another

  std::uint64_t completed = 0;  // iterations finished in this stretch
  std::uint64_t start_wall = 0;
  std::uint64_t stop_wall = 0;
  std::uint64_t sample_iterations = 1;  // between clock readings; carried from stretch to stretch
  std::uint64_t bad_iteration = 0;      // after Status::mismatch
  std::uint64_t bad_offset = 0;
  std::uint64_t idle_ticks = 0;  // in this stretch; see Job::times_idling
};

// The same for all senders of a rank. The pointers are to memory that the senders can reach.
struct Job {
  Pattern pattern = Pattern::stream;
  Role role = Role::initiator;
  bool checks = false;        // unless --verify off
  bool check_all = false;     // --verify all
  bool bidir = false;         // --bidir
  bool is_own_peer = false;   // the sender receives its own messages
  bool wait_until = false;    // --wait-until
  bool strided = false;       // -i leaves gaps between a message's elements
  bool fence = false;         // --fence
  bool quiet_each = false;    // --quiet-each
  bool yields = false;        // the core is shared, so a wait must not spin
  bool scatters = false;      // a sender's batches go on different channels
  bool times_idling = false;  // a CPU sender adds up its waits in which nothing moved
  std::uint32_t senders = 1;
  std::uint32_t outstanding = 1;
  std::uint32_t fc_window = 1;
  std::uint64_t sample_ticks = 0;      // iterations quicker than this are timed in groups
  std::uint64_t checkpoint_ticks = 0;  // between two reports of progress to the host

  Stretch stretch;
  Slicing slicing;
  Pieces pieces;
  std::byte* memory = nullptr;   // this rank's region
  std::byte* signals = nullptr;  // the region too, unless the senders cannot read the region

  const std::uint64_t* stop = nullptr;  // the host sets this word to end the kernel
  std::uint64_t* arrivals = nullptr;    // of senders at the start of each stretch
  Report* reports = nullptr;            // one for each sender
  TimeMarks* marks = nullptr;
  Operands* operands = nullptr;     // `outstanding` for each CPU sender of atomics
  Histogram* histograms = nullptr;  // of a rank that initiates; sender i uses i mod histogram_count
  std::uint32_t histogram_count = 0;

  std::uint64_t least_sample_ticks = 0;      // of a ping-pong, where the group is a HasCoarseClock
  SenderControl* const* controls = nullptr;  // one for each CPU sender, or none

  PERF_FN bool initiates() const { return role == Role::initiator || bidir; }
  PERF_FN bool also_receives() const { return bidir || is_own_peer; }
};

}  // namespace perftest::kernel
