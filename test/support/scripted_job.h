// Real channels, supervisors and coordinator for any number of ranks, in one thread and on a fake
// clock. The workers only act out a script, so a test of a limit of hours takes no time.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "control/supervisor.h"
#include "run/coordinator.h"
#include "support/wire.h"

namespace perftest::test {

using control::Duration;

// By this much a test stays below a limit, or goes beyond it.
inline constexpr Duration kMoment = std::chrono::milliseconds(1);
inline constexpr Duration kForEver = std::chrono::hours(10);

// Time stands still while any socket has something to read, and then jumps to the next timer.
class FakeClockLoop final : public control::EventLoop {
 public:
  void run_for(Duration time);
  void after(Duration delay, Callback callback);

 private:
  Duration sleep(std::optional<Duration> limit) override;

  std::list<control::Timer> alarms_;
};

// What a rank's workers do. The members of a group meet, and then work until their leader ends the
// row. A worker takes its script anew for each task.
struct Script {
  enum class Fault : std::uint8_t { none, reports_error, dies };

  Duration to_start{};  // from the task to the first status
  Phase phase = Phase::timed;
  Duration work = std::chrono::seconds(1);  // only the leader's counts
  // From the first status, for this long nothing moves, or the worker sends nothing.
  Duration standstill{};
  Duration silence{};

  Fault fault = Fault::none;
  Duration to_fault = std::chrono::milliseconds(500);
  std::string last_message{};

  // How long the worker takes to obey.
  Duration to_heed_interrupt{};
  Duration to_stop{};
  Duration to_close{};
  Duration to_exit{};
  Duration to_answer_for_launcher{};
  std::function<control::JobReply(const control::Message&)> launcher =
      [](const control::Message& /*request*/) { return control::JobReply{}; };
};

// What became of one worker.
struct WorkerHistory {
  int tasks = 0;
  bool has_exited = false;
  bool was_killed = false;
};

// Rank r is on a host called "node<r>".
HostInfo scripted_host(int rank);

class ScriptedJob {
 public:
  struct Config {
    int ranks = 2;
    std::map<int, Duration> timeouts{};  // by rank, where --timeout is not the default
    std::map<int, int> relays{};         // by rank, where it is connected to another than rank 0
    bool is_connected = true;
    bool is_launched = false;
    bool uses_mpi = false;
  };

  struct Rank {
    Script script;
    std::deque<WorkerHistory> workers;
    std::optional<Wire> wire;  // end 0 is towards rank 0, and end 1 at this rank
    std::optional<control::Channel> channel;
    std::optional<control::Supervisor> supervisor;
  };

  // Returns with the clock at 0.
  explicit ScriptedJob(Config config);

  Rank& rank(int number) { return ranks_.at(static_cast<std::size_t>(number)); }
  Script& script(int number) { return rank(number).script; }
  control::Channel& channel(int number) { return rank(number).channel.value(); }
  control::Supervisor& supervisor(int number) { return rank(number).supervisor.value(); }
  Wire& wire(int number) { return rank(number).wire.value(); }
  bool has_lost(int number, int peer);

  // Ends the rank's processes, which closes its sockets.
  void kill(int number);
  // From now on the rank's connection drops all frames, and stays open.
  void cut_off(int number);
  void interrupt() { is_interrupted_ = true; }

  run::Coordinator& coordinator();
  // The results of the line's one row, by their index.
  std::vector<Record> run_all(std::string_view line, std::uint32_t round = 0);
  Record run(std::string_view line, std::uint32_t round = 0) { return run_all(line, round).at(0); }

  FakeClockLoop loop;

 private:
  Config config_;
  Inventory inventory_;
  std::deque<Rank> ranks_;
  std::optional<run::Coordinator> coordinator_;
  bool is_interrupted_ = false;
};

}  // namespace perftest::test
