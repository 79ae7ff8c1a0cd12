// The coordinator's end of the channel: it sends groups their tasks, follows them to their end, and
// knows which ranks can take another.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "control/channel.h"
#include "run/group_task.h"
#include "run/load.h"
#include "run/point_merger.h"
#include "run/schedule.h"

namespace perftest::run {

// Where a row's results go. These are never called from inside the event loop.
struct RowSink {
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

// One round of one row.
struct RowRun {
  const Spec& spec;
  const RowOptions& options;
  const std::vector<HostInfo>& hosts;  // with the row's own variables
  std::uint32_t round;
  const RowSink& sink;
  bool uses_mpi = false;
  bool is_load = false;
};

Measurement without_figures(const Spec& spec, RowStatus status, std::string reason);

class TaskRunner final : private control::Channel::Listener {
 public:
  struct Config {
    std::function<bool()> interrupted = [] { return false; };
    // The launcher passes an interrupt on and then kills its ranks, so there is little time.
    bool is_launched = false;
    bool traced = false;
    bool shows_progress = false;
    bool shows_interim = false;  // a running row's totals, in Progress::so_far
  };

  TaskRunner(control::EventLoop& loop, control::Channel& channel, Config config);
  TaskRunner(const TaskRunner&) = delete;
  TaskRunner& operator=(const TaskRunner&) = delete;
  ~TaskRunner();

  // The groups have no rank in common, and run at the same time. The sink's `index` is the group's.
  void run_groups(const RowRun& row, std::vector<Assignment> assignments, const RowSink& sink);
  // Runs the row beside a load. The result's `load` has only the bytes. A load that does not run to
  // the end takes the row with it.
  Measurement run_beside(const RowRun& row, Assignment assignment, const RowRun& load,
                         LoadPlan plan);

  // MPI starts only for the first row that needs it, so that its troubles cost no other row. Later
  // calls do nothing.
  void start_mpi(const std::function<control::MpiNeeds()>& needs);
  bool mpi_did_not_start() const { return !mpi_error_.empty(); }
  bool has_rank_without_mpi() const { return !ranks_without_mpi_.empty(); }
  // Whether MPI's end can wait for all ranks.
  bool can_finalise_mpi() const;

  // The spans of all ranks so far.
  const std::vector<TraceSpan>& spans() const { return spans_; }
  // The losses of ranks that no result has told of, each of them once.
  std::vector<std::string> take_unreported_losses();
  bool has_lost_rank() const { return channel_.count(control::Channel::State::lost) > 0; }
  // Empty unless the rank is lost.
  std::string loss_of(int rank) const;

  // Tells all ranks to exit, and waits for their answers.
  void dismiss(ExitCode code);

 private:
  struct RunningTask {
    std::unique_ptr<GroupTask> task;
    PointMerger points;
    bool is_load;
  };

  struct LoadOutcome {
    double bytes_per_s = 0;
    std::optional<Record> fault;  // of a task that has no figures
  };

  void on_message(int from, const control::Message& message) override;
  void on_loss(int peer) override;

  bool is_lost(int rank) const;
  // A predicate on the ids of tasks.
  auto is_over() const {
    return [this](std::uint64_t id) { return tasks_.at(id).task->is_over(); };
  }
  LoadOutcome end_load(const RowRun& load, const std::vector<std::uint64_t>& ids);
  // Returns the task's id.
  std::uint64_t start_task(const RowRun& row, Assignment assignment, std::function<void()> on_over);
  void await(const std::function<bool()>& done);
  void hand_over_points(const RowRun& row, std::uint64_t id, std::size_t group,
                        const RowSink& sink);
  bool settle_without_running(const RowRun& row, const Assignment& assignment, std::size_t group,
                              const RowSink& sink);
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
