// What the host hands a sender's kernel, and what it gets back. All of it is plain data.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/axes.h"
#include "kernel/histogram.h"

namespace perftest::kernel {

// Keeps words that different threads write apart, on CPUs that fetch cache lines in pairs too.
inline constexpr std::uint64_t kLineBytes = 128;

// A sender's signal words, as offsets from Areas::signals. The peer writes them.
enum class Signal : std::uint64_t {
  ready = 0,               // the number of the stretch that the peer has entered
  data = kLineBytes,       // how many messages the peer has delivered
  credit = 2 * kLineBytes  // how many messages the peer has checked
};
inline constexpr std::uint64_t kSignalBytes = 3 * kLineBytes;

// Where one sender's buffers start in one rank's region. Only those that the rank's role uses are
// set.
struct Areas {
  std::uint64_t signals = 0;
  std::uint64_t source = 0;
  std::uint64_t destination = 0;
  std::uint64_t reference = 0;  // a copy of the peer's source, to check every message against
};

// One sender's part of both regions. Message i uses slot i mod `slots`.
struct Slice {
  std::uint64_t bytes = 0;
  std::uint64_t stride = 0;
  std::uint64_t slots = 0;
  Areas local;
  Areas remote;
};

// A run of iterations between two readings of the clock, on which both ranks have agreed.
struct Stretch {
  std::uint64_t number = 0;  // from 1, through warm-up and the timed run
  std::uint64_t first = 0;   // iterations since the buffers were last reset
  std::uint64_t count = 0;   // at least 1
  bool last = false;         // it ends with the payload that is checked afterwards
};

// Shared by the host and all senders of a rank.
struct Control {
  alignas(kLineBytes) std::uint64_t stop = 0;
  alignas(kLineBytes) std::uint64_t arrivals = 0;  // of senders at the start of each stretch
};

struct alignas(kLineBytes) Report {
  // The host reads these two while the kernel runs.
  std::uint64_t progress = 0;  // iterations posted in this stretch
  std::uint64_t activity = 0;  // changes whenever something else moves

  std::uint64_t completed = 0;  // iterations finished in this stretch
  std::uint64_t start_ticks = 0;
  std::uint64_t stop_ticks = 0;
  std::uint64_t sample_iterations = 1;  // between clock readings; carried from stretch to stretch
  std::uint64_t bad_iteration = 0;      // after Status::mismatch
  std::uint64_t bad_offset = 0;
};

struct Job {
  Pattern pattern = Pattern::stream;
  Role role = Role::initiator;
  bool check_all = false;   // --verify all
  bool fence = false;       // --fence
  bool quiet_each = false;  // --quiet-each
  bool yields = false;      // the core is shared, so a wait must not spin
  std::uint32_t senders = 1;
  std::uint32_t outstanding = 1;
  std::uint32_t fc_window = 1;
  std::uint64_t sample_ticks = 0;  // iterations quicker than this are timed in groups

  Stretch stretch;
  Slice slice;
  std::byte* memory = nullptr;  // this rank's region
  Control* control = nullptr;
  Report* report = nullptr;
  Histogram* histogram = nullptr;  // the initiator's only
};

}  // namespace perftest::kernel
