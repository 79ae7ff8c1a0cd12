// A row that all ranks run together, on one of them.
#pragma once

#include <atomic>
#include <memory>

#include "device/threaded_work.h"
#include "host/thread_pool.h"
#include "run/attempt.h"
#include "run/crew.h"
#include "run/equipment.h"

namespace perftest::run {

// Rank 0 plans the stretches and gets the figures.
class Collective final : public Attempt {
 public:
  Collective(const Spec& spec, Context its_context, Part its_part, Links& links, Crew& crew);

  bool stuck() const override { return Attempt::stuck() || team_stuck_; }

 private:
  void go_through_phases() override;
  Ending settle(const Ending& own) override;
  void conclude() override;
  void tear_down(bool rank_lost) override;

  void set_up();
  void run_phase();
  Seconds run_stretch(const StretchPlan& plan);
  void gather_results();

  void run_errand(std::function<void()> work);
  void on_each_thread(host::ThreadPool::Task task);
  void pulse(bool moved);
  void rest(std::chrono::nanoseconds patience);

  Links& links_;
  Crew& crew_;
  Equipment equipment_;
  std::vector<unsigned> cpus_;  // one for each thread
  std::unique_ptr<device::ThreadedWork> workload_;
  device::GoOn go_on_;
  std::atomic<std::uint64_t> activity_{0};
  std::atomic<bool> stopping_{false};
  std::chrono::steady_clock::time_point last_moved_;
  std::chrono::steady_clock::time_point last_pulse_;
  bool team_stuck_ = false;
  std::optional<host::ThreadPool> pool_;

  Figures figures_;  // with this rank's own time
  Segments stretches_;
  std::vector<Result> shares_;  // by rank
};

}  // namespace perftest::run
