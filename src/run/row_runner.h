// One member's way through the phases of a row, whatever its workload.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "host/disturbance.h"
#include "run/common_clock.h"
#include "run/network_meter.h"
#include "run/open_stretch.h"
#include "run/routine_trial.h"
#include "run/stop_rule.h"
#include "run/timeline.h"
#include "workload/workload.h"

namespace perftest::run {

// The group's leader plans the stretches, and the others follow.
class RowRunner {
 public:
  // Takes a message to the coordinator.
  using Report = std::function<void(const control::Message&)>;

  // The arguments outlive this. Destroying it closes the row's connection.
  RowRunner(const control::Task& task, const workload::Setup& setup, Report report);

  // Returns however the row goes, having reported any Failure and then Finished.
  void run();

  // Any thread may call these two.
  void interrupt() { is_interrupted_ = true; }
  control::Status status() const;

 private:
  void go_through_phases();
  void run_phase(Phase phase);
  control::NextStretch plan_next_stretch();
  std::optional<StretchPlan> next_plan();
  void run_open_stretch(const StretchPlan& first, Seconds iteration_time);
  Seconds attend_open_stretch(std::chrono::steady_clock::time_point start);
  void add_to_totals(std::uint64_t count, const workload::StretchResult& result, Seconds time);
  void report_points(std::vector<PointTotals> points, bool are_last);
  void end_point(bool is_last);
  void run_stretch(const StretchPlan& plan, std::uint64_t number, bool is_trial);
  Seconds common_time(const workload::StretchResult& result);
  Seconds pause_before(Seconds time);
  void report_interim();
  void report_failure(RowStatus status, const std::string& reason);
  void start_meter();
  void describe_network();
  void describe_disturbance();
  void conclude();
  void publish_progress(bool is_in_stretch);

  const control::Task& task_;
  workload::Setup setup_;
  control::Group& group_;
  Report report_;
  Timeline timeline_;
  CommonClock clock_;
  std::atomic<bool> is_interrupted_ = false;

  std::optional<Spec> resolved_;
  std::optional<StopRule> rule_;
  std::optional<RoutineTrial> trial_;  // only the leader's is ever advanced
  std::unique_ptr<workload::Workload> workload_;
  std::optional<NetworkMeter> meter_;  // if the row may use a network
  host::SchedulerCounters before_timed_run_;
  host::SchedulerCounters after_timed_run_;

  std::uint64_t phase_iterations_ = 0;
  std::uint64_t trial_iterations_ = 0;  // among those
  Record record_;
  std::vector<std::string> lanes_;
  Totals totals_;       // on the leader, with the time that all members took together
  Seconds own_time_{};  // stays 0 on a member that holds no clock
  Segments segments_;
  std::optional<std::chrono::steady_clock::time_point> stretch_end_;
  Seconds next_interim_{1};

  std::optional<StretchExtender> extender_;  // on the leader of an open stretch
  bool was_ended_early_ = false;
  // For a series whose points are whole stretches.
  std::chrono::steady_clock::time_point timed_start_;
  PointTotals point_;
  Seconds point_end_{};  // that the leader aims at

  mutable std::mutex progress_mutex_;
  control::Status progress_;  // as of the start of the running stretch
  std::optional<std::chrono::steady_clock::time_point> stretch_start_;
};

}  // namespace perftest::run
