// One Spec to one Result, on one of the two ranks: set-up, warm-up, the timed run, verification.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "run/context.h"
#include "run/link.h"
#include "run/preparation.h"
#include "run/stop_rule.h"

namespace perftest::run {

// The leading rank initiates, plans the stretches and gets the figures; the other follows.
class Measurement {
 public:
  Measurement(const Spec& spec, const Context& context, const HostInfo& peer, Link& link);

  // Returns however the row goes, with the same status on both ranks.
  Result run();

  bool peer_lost() const { return peer_lost_; }

 private:
  Ending attempt();
  void set_up();
  void connect();
  void lead_phase(Phase phase);
  void follow_phase(Phase phase);
  void run_stretch(const StretchPlan& plan);
  void reset();
  void verify();
  void conclude();

  void enter(Phase phase);
  void await_engine();
  void finish_task();
  bool watch();
  void show_progress();
  bool interrupted() const;
  std::string locate(const std::string& what) const;

  const Context& context_;
  const HostInfo& peer_;
  Link& link_;
  Result result_;
  Figures figures_;
  StopRule rule_;
  std::optional<Preparation> preparation_;
  backend::OwnedEngine engine_;

  Phase phase_ = Phase::set_up;
  std::uint64_t stretches_ = 0;
  std::uint64_t phase_iterations_ = 0;
  std::uint64_t seen_activity_ = 0;
  std::optional<std::chrono::steady_clock::time_point> stretch_start_;
  std::optional<std::chrono::steady_clock::time_point> interrupt_time_;
  bool peer_lost_ = false;
};

// Such as "rank 1 on node7".
std::string describe_rank(const HostInfo& host);

}  // namespace perftest::run
