// How long warm-up and the timed run go on, and in what stretches. No clock is read here.
#pragma once

#include <cstdint>
#include <optional>

#include "core/spec.h"
#include "core/statistics.h"
#include "core/totals.h"
#include "core/units.h"

namespace perftest::run {

// Call next(), run that stretch, record() it, and repeat until next() gives nothing. No stretch is
// planned to take much over half a second, so an interrupt is acted on soon.
class StopRule {
 public:
  // Starts with warm-up. Where several ranks run `in_step`, stretches are longer, to hide their
  // skew.
  explicit StopRule(const Spec& spec, bool in_step = false);

  std::optional<StretchPlan> next() const;
  // `pause` is the untimed time before the stretch, if a stream crosses a network. A traffic shaper
  // saves up tokens in a pause and spends them on the clock, so the default length keeps pauses
  // rare. `untimed` is inside the stretch, and counts towards every length but that of --duration.
  void record(const StretchPlan& plan, Seconds time, Seconds pause = {}, Seconds untimed = {});

  // Keeps what warm-up has shown about the speed, and starts the counts afresh.
  void start_timed_run();

  // Ends the timed run with one more short stretch, which carries the payload to be checked.
  void interrupt() { interrupted_ = true; }

  // The next stretch is planned to take no longer than this, so that a point of --every can end.
  void limit_next_stretch(Seconds time) { longest_stretch_ = time; }

  // In the latest stretch. Zero before the first.
  Seconds iteration_time() const;

  // The iterations of the present phase.
  std::uint64_t iterations() const { return iterations_; }
  Seconds elapsed() const { return elapsed_; }

  // From the timed run's full-length stretches, if there are enough.
  std::optional<double> margin() const;

 private:
  std::optional<StretchPlan> next_of_warm_up() const;
  StretchPlan next_of_timed_run() const;
  std::uint64_t next_of_count(std::uint64_t total) const;
  std::uint64_t iterations_in(Seconds time) const;
  std::uint64_t in_whole_groups(std::uint64_t count) const;
  std::uint64_t growing_to(Seconds time) const;
  Seconds default_stretch() const;
  Seconds time_of_a_burst() const;
  Seconds stretch_that_hides_pauses() const;
  bool has_default_estimate() const;

  Spec spec_;
  bool in_step_;
  bool timed_ = false;
  bool interrupted_ = false;
  bool finished_ = false;
  std::uint64_t iterations_ = 0;
  std::uint64_t stretches_ = 0;
  Seconds elapsed_{};
  Seconds spent_{};  // with the untimed parts of the stretches
  Seconds paused_{};
  Segments full_stretches_;

  std::uint64_t latest_count_ = 0;
  Seconds latest_time_{};  // with its untimed parts
  double latest_timed_share_ = 1;
  Seconds usual_pause_{};  // a moving average
  Seconds shortest_time_ = Seconds::max();
  Seconds longest_stretch_ = Seconds::max();
};

}  // namespace perftest::run
