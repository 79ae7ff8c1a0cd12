// One rank's half of one measurement: the host threads that prepare, run and check its senders.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "device/reports.h"
#include "device/senders.h"
#include "host/thread_pool.h"
#include "host/topology.h"
#include "workload/transfer/buffers.h"

namespace perftest::workload {

struct Threads {
  std::vector<unsigned> cpus;        // one for each of the backend's host threads
  std::optional<unsigned> helper{};  // for a thread that calls device::Connection::serve()
  bool poll_for_peer =
      false;                  // the former call device::Senders::progress() until a stretch is over
  bool yield = false;         // some CPUs are shared with other spinning threads
  bool helper_rests = false;  // over shared memory, it has nothing to do while the clock runs
};

// The start_ members return at once, so that the caller can watch the peer and the time while the
// senders work. Each is followed by wait() until that returns true, then by rest().
class Engine {
 public:
  Engine(device::Assignment assignment, std::unique_ptr<device::Senders> senders,
         const host::Topology& topology, Threads threads);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Disconnects and deletes an engine, unless it is stuck: its threads still use it then.
  struct Closer {
    void operator()(Engine* engine) const noexcept;
  };

  device::Connection& connection() { return senders_->connection(); }

  // Writes the sources.
  void start_fill();
  // Resets the destinations, the signal words and the samples.
  void start_reset();
  void start_stretch(const kernel::Stretch& stretch);
  // Checks the final payload of a run of `iterations`, if this rank is where it lands.
  void start_check(std::uint64_t iterations);

  // True once every sender has done its part. Throws the first error that any of them met. After a
  // stretch the transport goes on serving the peer until rest().
  bool wait(std::chrono::nanoseconds patience);
  // Ends whatever the senders are doing, finished or not.
  void rest() noexcept;
  // From now on a thread that does not end at once counts as stuck.
  void hurry() { patience_ = std::chrono::milliseconds(400); }
  // Rests, and lets go of the peer's memory.
  void disconnect() noexcept;

  // A thread is inside a library call that does not return. Nothing more can be measured.
  bool stuck() const { return stuck_; }

  // May be read while the senders work.
  std::uint64_t activity() const;    // changes whenever anything moves
  std::uint64_t iterations() const;  // the slowest sender's, in this stretch

  // The initiator's, after rest(). Take each stretch's outcome once.
  device::StretchOutcome take_outcome();
  device::Samples samples() const;  // of all senders since the last reset
  std::int64_t first_word() const;  // of the first sender's destination

 private:
  ~Engine();

  void start(host::ThreadPool::Task work, host::ThreadPool::Task afterwards = {});
  host::ThreadPool::Task for_own_buffers(std::function<void(const Buffers&)> chore);
  host::ThreadPool::Task guarded(host::ThreadPool::Task task);
  void enter_thread(unsigned cpu) const;
  void poll_until_rest(const std::function<bool()>& poll);
  bool stopping() const;

  device::Assignment assignment_;
  const host::Topology& topology_;
  Threads threads_;
  std::unique_ptr<device::Senders> senders_;
  std::span<kernel::Report> reports_;
  std::uint64_t* stop_;
  Seconds sender_time_{};                     // of all senders together, since the last reset
  std::chrono::milliseconds patience_{4000};  // longer than a GPU kernel gets to stop
  std::atomic<std::chrono::steady_clock::time_point> stretch_end_{};
  bool stuck_ = false;
  std::atomic<bool> wrecked_{false};
  alignas(kernel::kLineBytes) std::atomic<std::uint64_t> host_activity_{0};
  alignas(kernel::kLineBytes) host::ThreadPool pool_;
  host::ThreadPool helper_;
};

using OwnedEngine = std::unique_ptr<Engine, Engine::Closer>;

}  // namespace perftest::workload
