// A row between two ranks, on one of them.
#pragma once

#include <chrono>
#include <optional>

#include "run/attempt.h"
#include "run/crew.h"
#include "run/preparation.h"

namespace perftest::run {

// The initiator plans the stretches and gets the figures; the target follows.
class Measurement final : public Attempt {
 public:
  // Under --multi-pair the initiators are a `crew`, whose leader plans for all and whose figures
  // take the time that they took together. `keepsake` may be null.
  Measurement(const Spec& spec, Context its_context, Part its_part, Links& links, int peer,
              Crew* crew, device::ConnectionCache* cache);

  bool stuck() const override {
    return Attempt::stuck() || left_behind_ || (engine_ && engine_->stuck());
  }

 private:
  void go_through_phases() override;
  Ending settle(const Ending& own) override;
  void conclude() override;
  void tear_down(bool rank_lost) override;

  void set_up();
  void lead_phase();
  void follow_phase();
  void run_stretch(const StretchPlan& plan);
  void account_for(const StretchPlan& plan);
  void reset();
  void verify();

  bool initiates() const { return part.role == Role::initiator; }
  void run_errand(std::function<void()> work);
  void await_engine();
  void finish_task();
  bool watch();
  void add_latency(Figures& figures) const;

  Links& links_;
  Link& link_;
  Crew* crew_;
  device::ConnectionCache* cache_;
  std::optional<Preparation> preparation_;
  workload::OwnedEngine engine_;
  bool left_behind_ = false;

  Figures figures_;
  Segments within_stretches_;
  std::uint64_t stretches_ = 0;
  std::uint64_t seen_activity_ = 0;
  Seconds next_interim_{1};
  std::optional<std::chrono::steady_clock::time_point> stretch_start_;
};

}  // namespace perftest::run
