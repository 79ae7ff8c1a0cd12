// One rank's supervisor, and its life as the leader of a run or as a follower.
#pragma once

#include <string>
#include <vector>

#include "app/invocation.h"
#include "app/result_collector.h"
#include "cli/plan.h"
#include "control/supervisor.h"

namespace perftest::app {

// The rows of a run and the destinations of their results, which only rank 0 has.
struct PlannedRun {
  // Prints the plan's warnings. Throws UsageError.
  PlannedRun(const Invocation& invocation, cli::Plan its_plan);
  explicit PlannedRun(const Invocation& invocation);

  const cli::Plan plan;
  ResultCollector results;
};

// Ranks 0 to `count` - 1 as they would be on this host, which take turns at the CPUs of -c. Throws
// UsageError if -c names a CPU that is not there.
std::vector<HostInfo> describe_local_ranks(const Invocation& invocation, int count);

// For a launcher that does not number the ranks of each host, by which they choose their GPUs.
void add_missing_local_ranks(std::vector<HostInfo>& hosts);

class Rank {
 public:
  enum class Kind : std::uint8_t { local, server, staying_server, launched };

  Rank(const Invocation& invocation, HostInfo own, int size, Kind kind);

  control::EventLoop& loop() { return loop_; }
  control::Channel& channel() { return channel_; }
  control::Supervisor& supervisor() { return supervisor_; }

  // On rank 0. Gives every row of the plan a result, whatever happens, and dismisses the other
  // ranks. `thread_peer` is the second rank of -l.
  ExitCode lead(PlannedRun& run, const std::string& launch, const HostInfo* thread_peer = nullptr);
  // In place of lead(): only tells the other ranks to exit.
  ExitCode dismiss_all(ExitCode code);

  // On any other rank. Runs rank 0's tasks, and returns its exit code.
  ExitCode follow();

  // In place of follow(), on a server that stays. Returns how it went, for the log.
  std::string serve_capped_client();

 private:
  bool is_server() const { return kind_ == Kind::server || kind_ == Kind::staying_server; }
  std::vector<HostInfo> await_hosts();
  void tell_of_ended_tasks();
  ExitCode leave_without_leader();
  ExitCode end_workers(ExitCode code, bool finalises_mpi);
  void abort_job(ExitCode code = ExitCode::failure);

  const Invocation& invocation_;
  Kind kind_;
  control::EventLoop loop_;
  control::Channel channel_;
  control::Supervisor supervisor_;
};

}  // namespace perftest::app
