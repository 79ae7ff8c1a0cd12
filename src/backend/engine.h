// One rank's half of one measurement: a backend's senders over a transport's connection.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "backend/layout.h"
#include "core/spec.h"
#include "core/units.h"
#include "host/topology.h"
#include "kernel/job.h"
#include "transport/connection.h"

namespace perftest::backend {

// All that an engine is made from. What it refers to outlives the engine.
struct Assignment {
  const Spec& spec;
  const Layout& layout;
  const host::Topology& topology;
  Role role;
  std::vector<unsigned> cpus;  // one for each sender
  bool yields;                 // some of them are shared with other spinning threads
  bool target_polls;
  transport::Needs needs;
};

struct StretchOutcome {
  Seconds time{};                        // from the first sender's start to the last one's stop
  std::vector<std::uint64_t> completed;  // iterations, for each sender
};

struct Samples {
  std::unique_ptr<kernel::Histogram> histogram;
  Seconds tick{};
};

// The start_ members return at once, so that the caller can watch the peer and the time while the
// senders work. Each is followed by wait() until that returns true, then by rest().
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  virtual transport::Connection& connection() = 0;

  // Writes the sources.
  virtual void start_fill() = 0;
  // Resets the destinations, the signal words and the samples.
  virtual void start_reset() = 0;
  virtual void start_stretch(const kernel::Stretch& stretch) = 0;
  // Checks the final payload of a run of `iterations`, if this rank is where it lands.
  virtual void start_check(std::uint64_t iterations) = 0;

  // True once every sender has done its part. Throws the first error that any of them met. After a
  // stretch the transport goes on serving the peer until rest().
  virtual bool wait(std::chrono::nanoseconds patience) = 0;
  // Ends whatever the senders are doing, finished or not.
  virtual void rest() noexcept = 0;

  // May be read while the senders work.
  virtual std::uint64_t activity() const = 0;    // changes whenever anything moves
  virtual std::uint64_t iterations() const = 0;  // the slowest sender's, in this stretch

  // The initiator's, after rest().
  virtual StretchOutcome outcome() const = 0;
  virtual Samples samples() const = 0;  // of all senders since the last reset
};

}  // namespace perftest::backend
