// One rank's half of a transfer: the host threads that prepare, run and check its senders.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "device/reports.h"
#include "device/senders.h"
#include "workload/pinned_threads.h"
#include "workload/transfer/buffers.h"
#include "workload/transfer/sender_controls.h"

namespace perftest::workload {

struct ThreadPlan {
  std::vector<unsigned> cpus;        // one for each of the backend's host threads
  std::optional<unsigned> helper{};  // for a thread that calls Connection::serve()
  bool poll_for_peer = false;        // the host threads call progress() until a stretch is over
  bool yield = false;                // some CPUs are shared with other spinning threads
  bool helper_rests = false;  // over shared memory, it has nothing to do while the clock runs
};

// The caller is the first host thread. Each call but stop() throws once the row is stopped.
class Engine {
 public:
  Engine(device::Assignment assignment, std::unique_ptr<device::Senders> senders,
         const host::Topology& topology, ThreadPlan plan, Monitor& monitor);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  device::Connection& connection() { return senders_->connection(); }

  // Writes the sources.
  void fill();
  // Resets the signal words, the samples and, unless warm-up's data may stay, the destinations.
  void reset();
  // Checks the final payload of a run of `iterations`, if this rank is where it lands.
  void check(std::uint64_t iterations);

  // Returns once this rank's senders have done their part. The peer's operations, and its closing
  // flush, may still need this side's progress, which the other threads give until end_stretch().
  void run_stretch(const kernel::Stretch& stretch);
  // Has the caller give that progress too. Returns at once if the transport needs none.
  void serve_peer_until(const std::function<bool()>& done);
  void end_stretch() noexcept;
  // From now on the CPU senders run under the host's control, which this returns.
  SenderControls& controls();

  // Once after each stretch, on a rank that initiates.
  device::StretchOutcome take_outcome();

  // Ends whatever the senders are doing, and lets go of the peer's memory.
  void stop() noexcept;

  device::Samples samples() const;  // of all senders since the last reset
  std::optional<double> idle_share() const;
  std::vector<pid_t> threads() const;  // but for a helper that rests
  const device::ClockCheck& clock_check() const { return clock_check_; }
  std::int64_t first_word() const;  // of the first sender's destination

 private:
  void for_own_buffers(const std::function<void(const Buffers&)>& action);
  void start_helper();
  void check_clocks();
  void serve_peer(std::uint32_t thread, const std::function<bool()>& done);
  // Whether a thread that finds nothing to serve may pause between its polls.
  bool may_relax() const;
  template <class Poll, class Done>
  void poll_until(const Poll& poll, std::uint32_t polls_per_call, const Done& done);
  bool is_stopping() const;

  device::Assignment assignment_;
  ThreadPlan plan_;
  Monitor& monitor_;
  std::unique_ptr<device::Senders> senders_;
  std::unique_ptr<SenderControls> controls_;
  std::span<kernel::Report> reports_;
  std::uint64_t* stop_word_;
  bool destinations_need_reset_ = true;
  Seconds sender_time_{};  // of all senders together, since the last reset
  Seconds idle_time_{};
  device::ClockCheck clock_check_;
  std::atomic<std::chrono::steady_clock::time_point> stretch_end_{};
  PinnedThreads threads_;
  host::ThreadPool helper_;
  pid_t helper_id_ = 0;
};

}  // namespace perftest::workload
