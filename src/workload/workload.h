// What one rank does in a row, in the steps through which the runner takes every kind of test.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "control/group.h"
#include "core/resolution.h"
#include "core/statistics.h"
#include "core/totals.h"
#include "device/registry.h"
#include "host/thread_times.h"
#include "host/topology.h"
#include "workload/monitor.h"

namespace perftest::workload {

// All that a workload is made from. What it refers to outlives the workload.
struct Setup {
  const Spec& spec;
  const control::Part& part;
  control::Group& group;
  Monitor& monitor;
  const device::Registry& registry;
  const host::Topology& topology;
  control::MpiJob* job = nullptr;  // null unless this process has MPI
  device::ConnectionCache* cache = nullptr;
  bool peer_is_thread = false;
  std::optional<std::uint64_t> most_bytes{};  // of buffers, on a server that caps them
};

// One rank's part in one stretch.
struct StretchResult {
  std::optional<Seconds> time{};  // none for the target of a transfer, which holds no clock
  std::chrono::steady_clock::time_point end{};
  std::vector<Segment> segments{};  // if the stretch was timed in parts
  Totals traffic{};                 // its messages, bytes and flops
  Seconds untimed{};                // between a collective's calls, which alone count in `time`
};

struct Routines {
  std::uint32_t count = 1;
  std::uint64_t pass_iterations = 1;  // take a sender once through its buffers
};

// One thread makes all calls, in this order, and destroys the workload. All members of the group do
// so at the same time. Any call but stop() may throw: Unavailable skips the row.
class Workload {
 public:
  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  // Agrees with the other members on what the Spec leaves open.
  virtual Resolution resolve() = 0;
  // Allocates and connects. `spec` has the resolution filled in, and outlives the workload.
  virtual void connect(const Spec& spec) = 0;

  // The routines among which the transport leaves the choice to a measurement.
  virtual Routines routines() const { return {}; }
  // A member that has no routine of that number keeps the one that it has.
  virtual void use_routine(std::uint32_t /*routine*/) {}

  // Before warm-up, and again before the timed run, so that nothing left over passes a check.
  virtual void reset() = 0;
  virtual StretchResult run(const kernel::Stretch& stretch) = 0;
  // Throws unless memory holds what `iterations` since the reset should have left.
  virtual void verify(std::uint64_t iterations) = 0;

  // Since the reset. Asked only of a member that holds a clock.
  virtual Distribution latencies() const { return {}; }
  // The same, since the previous call.
  virtual Distribution take_recent_latencies() { return {}; }

  // Whether the timed run can be one open stretch, whose count the Monitor has. All members agree.
  virtual bool can_run_open_stretch() const { return false; }
  // Makes the next stretch an open one. `iteration_time` is what warm-up has shown, or zero.
  // Returns whether this member will have points.
  virtual bool open_next_stretch(Seconds /*iteration_time*/) { return false; }
  // The points of an open stretch that have ended since the previous call. Any thread may call it.
  virtual std::vector<PointTotals> take_points() { return {}; }
  // The share of their time that a stream's senders had nothing to do, if that is known.
  virtual std::optional<double> idle_share() const { return {}; }
  // The ranks' times in a collective, since the reset.
  virtual std::optional<RankTimes> rank_times() const { return {}; }
  // The threads whose speed the figures depend on, once the workload has connected.
  virtual std::vector<pid_t> threads() const { return {host::own_thread_id()}; }
  // The path of a workload that has a transport, once it has connected.
  virtual Path path() const { return {}; }
  // Adds the description of this rank's path, its CPUs, GPU, notes and values.
  virtual void describe(Record& record) const = 0;

  // However the row went: ends the work of all threads, and lets go of the peers' memory. No member
  // destroys its workload before all have stopped.
  virtual void stop() noexcept {}
};

}  // namespace perftest::workload
