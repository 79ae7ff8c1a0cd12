// What every kind of row has in common on one rank: its phases, and the ways in which it can end.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "run/context.h"
#include "run/ending.h"
#include "run/errands.h"
#include "run/order.h"
#include "run/stop_rule.h"
#include "run/timeline.h"

namespace perftest::run {

// What a rank has to say once its part is over.
struct Account {
  Result result;
  std::vector<TraceSpan> spans{};
  bool fatal = false;  // a rank is lost or stuck, and nothing more can run
};

class Attempt {
 public:
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  virtual ~Attempt() = default;

  // Returns however the row goes. `hosts` is by rank; those that are not known have no name.
  Account run(const std::vector<HostInfo>& hosts);

  // A thread is inside a call that does not return, so this must not be destroyed.
  virtual bool stuck() const { return errands.stuck(); }

 protected:
  Attempt(const Spec& spec, Context its_context, Part its_part);

  // Set-up, warm-up, the timed run and verification.
  virtual void go_through_phases() = 0;
  // Stops this rank's work and swaps verdicts. Returns the first that is not ok.
  virtual Ending settle(const Ending& own) = 0;
  // After a row that went well on all ranks.
  virtual void conclude() = 0;
  // With a rank lost, this neither talks nor waits long.
  virtual void tear_down(bool rank_lost) = 0;

  // The plan of the next stretch, with an interrupt taken into account.
  std::optional<StretchPlan> next_plan();
  bool interrupted() const;
  // For waits: gives the row up if it has gone on for too long after an interrupt.
  void heed_interrupt();
  void enter(Phase phase);
  // `iterations` and `since` are of a stretch that is under way.
  void show_progress(std::uint64_t iterations = 0, Seconds since = {},
                     const Record* so_far = nullptr) const;
  // How long a set-up call may take without showing movement, beyond the timeout.
  std::chrono::nanoseconds grace() const;
  void add_margin(Figures& figures, std::optional<double> margin);

  Context context;
  const Part part;
  Result result;
  std::optional<StopRule> rule;  // once the spec is final
  Timeline timeline;
  Errands errands;
  std::uint64_t phase_iterations = 0;

 private:
  Ending try_phases(const std::vector<HostInfo>& hosts);
  std::string locate(const std::string& what) const;

  std::optional<std::chrono::steady_clock::time_point> interrupt_time_;
};

// Such as "rank 1 on node7".
std::string describe_rank(const HostInfo& host);

// Such as "lost the peer, rank 1 on node7, in set-up: ...".
std::string describe_loss(const PeerLost& lost, const std::vector<HostInfo>& hosts, int suspect,
                          Phase phase);

}  // namespace perftest::run
