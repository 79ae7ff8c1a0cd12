// Rank 0's schedule: it splits a row into groups, gives each its task, and pools what comes back.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "control/channel.h"
#include "core/inventory.h"
#include "run/group_task.h"
#include "run/load.h"
#include "run/point_merger.h"
#include "run/schedule.h"

namespace perftest::run {

class Coordinator final : private control::Channel::Listener {
 public:
  struct Config {
    // By rank. There may be two where the channel has one, which are then threads of one worker.
    std::vector<HostInfo> hosts;
    const Inventory& inventory;
    std::function<bool()> interrupted = [] { return false; };
    // The launcher passes an interrupt on and then kills its ranks, so there is little time.
    bool is_launched = false;
    // Whether a row would call MPI, whether it could take another transport, and what the whole
    // plan needs of MPI. Empty without a launcher.
    std::function<bool(const Spec&)> uses_mpi{};
    std::function<bool(const Spec&)> can_do_without_mpi{};
    std::function<control::MpiNeeds()> mpi_needs{};
    bool traced = false;
    bool shows_progress = false;
  };

  // Where a row's results go. These are called from run(), never from inside the event loop.
  struct Sink {
    // `index` is 0, or under --all-pairs the place of the pair in the order of the ranks.
    // `was_started` is false if the row was not even tried.
    std::function<void(std::size_t index, Measurement measurement, bool was_started)> add;
    std::function<bool(std::size_t index)> wants = [](std::size_t) { return true; };
    ProgressSink show_progress = [](const Progress&) {};
    // The next points of --every, before add() for the same `index`. `planned` has the ranks.
    std::function<void(std::size_t index, const Record& planned,
                       std::span<const PointFigures> points)>
        add_points = [](std::size_t, const Record&, std::span<const PointFigures>) {};
  };

  // Each of the channel's peers is present or lost.
  Coordinator(control::EventLoop& loop, control::Channel& channel, Config config);
  Coordinator(const Coordinator&) = delete;
  Coordinator& operator=(const Coordinator&) = delete;
  ~Coordinator();

  // Returns however the row goes, having given each of its results to the sink as it was finished.
  void run(const Spec& spec, const RowOptions& options, std::uint32_t round, const Sink& sink);

  // The same on groups of the caller's choice, which have no rank in common and run at the same
  // time. The sink's `index` is that of the group. `variables` is by rank.
  void run_on(const Spec& spec, const RowOptions& options, std::uint32_t round,
              const std::vector<std::vector<int>>& groups,
              const std::map<int, Variables>& variables, const Sink& sink);

  // Of all ranks so far.
  const std::vector<TraceSpan>& spans() const { return spans_; }
  // The losses of ranks that no result has told of, each of them once.
  std::vector<std::string> take_unreported_losses();
  bool has_lost_rank() const { return channel_.count(control::Channel::State::lost) > 0; }
  // Empty unless the rank is lost.
  std::string loss_of(int rank) const;
  // Whether MPI's end can wait for all ranks.
  bool can_finalise_mpi() const;

  // Tells all ranks to exit, and waits for their answers.
  void dismiss(ExitCode code);

 private:
  struct RowRun {
    const Spec& spec;
    const RowOptions& options;
    const std::vector<HostInfo>& hosts;  // with the row's own variables
    std::uint32_t round;
    const Sink& sink;
    bool uses_mpi = false;
    bool is_load = false;
  };

  struct RunningTask {
    std::unique_ptr<GroupTask> task;
    PointMerger points;
    bool is_load;
  };

  void on_message(int from, const control::Message& message) override;
  void on_loss(int peer) override;

  int ranks() const { return static_cast<int>(config_.hosts.size()); }
  bool is_lost(int rank) const;
  std::string why_rank_count_is_wrong(const Spec& spec) const;
  void start_mpi();
  void settle_mpi(RowRun& row);

  void run_ring(const RowRun& row);
  void run_all_pairs(const RowRun& row);
  void run_with_load(const RowRun& row, Assignment assignment);
  Measurement run_beside(const RowRun& row, Assignment assignment, const RowRun& load,
                         LoadPlan plan);
  struct LoadOutcome {
    double bytes_per_s = 0;
    std::optional<Record> fault;  // of a task that has no figures
  };
  LoadOutcome end_load(const RowRun& load, const std::vector<std::uint64_t>& ids);
  void run_groups(const RowRun& row, std::vector<Assignment> assignments, const Sink& sink);
  // Returns the task's id.
  std::uint64_t start_task(const RowRun& row, Assignment assignment, std::function<void()> on_over);
  void await(const std::function<bool()>& done);
  void hand_over_points(const RowRun& row, std::uint64_t id, std::size_t group, const Sink& sink);
  bool settle_without_running(const RowRun& row, const Assignment& assignment, std::size_t group,
                              const Sink& sink);
  void heed_interrupt();
  void show_progress(const RowRun& row);
  // Forgets the task, which is over.
  Measurement collect(const RowRun& row, std::uint64_t id, const std::string& started);

  control::EventLoop& loop_;
  control::Channel& channel_;
  Config config_;
  std::uint64_t last_task_ = 0;
  std::map<std::uint64_t, RunningTask> tasks_;  // by id
  std::set<std::uint64_t> tasks_with_points_;
  std::optional<control::Status> status_;  // rank 0's latest, until it is shown
  std::optional<Measurement> interim_;     // likewise
  std::vector<TraceSpan> spans_;
  std::set<int> reported_losses_;

  bool is_dismissing_ = false;
  bool is_interrupted_ = false;
  control::Timer launcher_kills_;  // runs from an interrupt until there is no time left
  bool has_abandoned_task_ = false;

  bool has_asked_for_mpi_ = false;
  std::set<int> starting_mpi_;
  std::string mpi_error_;            // why MPI did not start
  std::set<int> ranks_without_mpi_;  // whose worker has ended since
};

}  // namespace perftest::run
