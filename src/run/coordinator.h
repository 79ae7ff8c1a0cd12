// Rank 0's schedule: it splits a row into groups of ranks, and has each group run its task.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/inventory.h"
#include "run/task_runner.h"

namespace perftest::run {

class Coordinator {
 public:
  struct Config {
    // By rank. There may be two where the channel has one, which are then threads of one worker.
    std::vector<HostInfo> hosts;
    const Inventory& inventory;
    TaskRunner::Config tasks{};
    // Whether a row would call MPI, whether it could take another transport, and what the whole
    // plan needs of MPI. Empty without a launcher.
    std::function<bool(const Spec&)> uses_mpi{};
    std::function<bool(const Spec&)> can_do_without_mpi{};
    std::function<control::MpiNeeds()> mpi_needs{};
  };

  // Each of the channel's peers is present or lost.
  Coordinator(control::EventLoop& loop, control::Channel& channel, Config config);

  // Returns however the row goes, having given each of its results to the sink as it was finished.
  void run(const Spec& spec, const RowOptions& options, std::uint32_t round, const RowSink& sink);

  // The same on groups of the caller's choice, which have no rank in common and run at the same
  // time. The sink's `index` is that of the group. `variables` is by rank.
  void run_on(const Spec& spec, const RowOptions& options, std::uint32_t round,
              const std::vector<std::vector<int>>& groups,
              const std::map<int, Variables>& variables, const RowSink& sink);

  // For what outlasts a row: lost ranks, the trace, and the end of the job.
  TaskRunner& tasks() { return tasks_; }

 private:
  int ranks() const { return static_cast<int>(config_.hosts.size()); }
  std::string why_rank_count_is_wrong(const Spec& spec) const;
  void settle_mpi(RowRun& row);

  void run_ring(const RowRun& row);
  void run_all_pairs(const RowRun& row);
  void run_with_load(const RowRun& row, Assignment assignment);

  Config config_;
  TaskRunner tasks_;
};

}  // namespace perftest::run
