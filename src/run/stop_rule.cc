#include "run/stop_rule.h"

#include <algorithm>
#include <cmath>

namespace perftest::run {
namespace {

using namespace std::chrono_literals;

constexpr Seconds kWarmUp = 20ms;
constexpr Seconds kDefaultBudget = 250ms;
constexpr Seconds kShortStretch = 10ms;
constexpr Seconds kLongStretch = 500ms;
constexpr Seconds kClosingStretch = 1ms;

constexpr std::uint64_t kFewestStretches = 3;
constexpr std::uint64_t kStretchesToSettle = 5;
constexpr double kSettled = 0.01;

constexpr double kMostPausedShare = 0.015;
constexpr Seconds kBudgetForPauses = 2s;
constexpr double kLargestBurstBytes = kMiB;

}  // namespace

StopRule::StopRule(const Spec& spec, bool in_step) : spec_(spec), in_step_(in_step) {}

void StopRule::start_timed_run() {
  timed_ = true;
  iterations_ = stretches_ = 0;
  elapsed_ = spent_ = paused_ = {};
}

std::optional<StretchPlan> StopRule::next() const {
  if (!timed_) return next_of_warm_up();
  if (finished_) return std::nullopt;
  return next_of_timed_run();
}

void StopRule::record(const StretchPlan& plan, Seconds time, Seconds pause, Seconds untimed) {
  paused_ += pause;
  usual_pause_ += usual_pause_.count() > 0 ? (pause - usual_pause_) / 4 : pause;
  if (timed_ && !plan.last && time + untimed >= kShortStretch / 2) {
    full_stretches_.add({plan.count, time});
  }
  finished_ = plan.last;
  iterations_ += plan.count;
  ++stretches_;
  elapsed_ += time;
  spent_ += time + untimed;
  latest_count_ = plan.count;
  latest_time_ = time + untimed;
  latest_timed_share_ = untimed.count() > 0 ? time / latest_time_ : 1;
  shortest_time_ = std::min(shortest_time_, latest_time_);
}

Seconds StopRule::iteration_time() const {
  return latest_time_ / static_cast<double>(std::max<std::uint64_t>(latest_count_, 1));
}

std::optional<double> StopRule::margin() const {
  if (spec_.is_paced()) return std::nullopt;  // the pace sets the time of each stretch
  return full_stretches_.count() < kStretchesToSettle ? std::nullopt : full_stretches_.margin();
}

std::optional<StretchPlan> StopRule::next_of_warm_up() const {
  if (spec_.warmup_iterations) {
    if (iterations_ == *spec_.warmup_iterations) return std::nullopt;
    const std::uint64_t count = next_of_count(*spec_.warmup_iterations);
    if (!spec_.longest_warmup) return StretchPlan{count};
    if (spent_ >= *spec_.longest_warmup) return std::nullopt;
    return StretchPlan{std::min(count, growing_to(*spec_.longest_warmup - spent_))};
  }
  // The first stretch is cold, and tells little about the speed unless it is very long.
  if (spent_ >= (stretches_ > 1 ? kWarmUp : kDefaultBudget)) return std::nullopt;
  return StretchPlan{growing_to(kShortStretch)};
}

StretchPlan StopRule::next_of_timed_run() const {
  const std::uint64_t closing = growing_to(kClosingStretch);
  if (spec_.iterations.value_or(0) > 0) {
    const std::uint64_t left = *spec_.iterations - iterations_;
    if (interrupted_) return {std::min(left, closing), true};
    const std::uint64_t count = next_of_count(*spec_.iterations);
    return {count, count == left};
  }
  if (interrupted_) return {closing, true};
  if (spec_.iterations) return {growing_to(kLongStretch)};
  if (spec_.duration) {
    const Seconds wanted = *spec_.duration;
    if (elapsed_ >= wanted) return {growing_to(std::min(kClosingStretch, wanted / 100)), true};
    // Closing in by halves bounds the overshoot if the pace drops.
    const Seconds left = wanted - elapsed_;
    const Seconds step = left > wanted / 10 ? left / 2 : left;
    return {growing_to(std::min(kLongStretch, step / latest_timed_share_))};
  }
  if (has_default_estimate()) return {closing, true};
  return {growing_to(std::max(default_stretch(), stretch_that_hides_pauses()))};
}

// A counted run is one stretch if it can be, because each stretch ends in a drain.
std::uint64_t StopRule::next_of_count(std::uint64_t total) const {
  // A computation has none, and its stretches are the only batches that it has.
  const bool in_segments = timed_ && spec_.test->participants == Participants::all;
  const bool must_be_short = spec_.is_paced() || (timed_ && spec_.every);
  if (latest_count_ == 0 && must_be_short) return std::min(total, in_whole_groups(1));
  const std::uint64_t most =
      latest_count_ > 0
          ? iterations_in(in_segments ? default_stretch() : kLongStretch)
          : std::clamp<std::uint64_t>(
                256 * kMiB / std::max<std::uint64_t>(iteration_bytes(spec_), 1), 1, 10'000);
  return std::min(total - iterations_, in_whole_groups(most));
}

std::uint64_t StopRule::iterations_in(Seconds time) const {
  const double count = std::ceil(std::min(time, longest_stretch_) / latest_time_ *
                                 static_cast<double>(latest_count_));
  return static_cast<std::uint64_t>(std::clamp(count, 1.0, 0x1p40));
}

std::uint64_t StopRule::in_whole_groups(std::uint64_t count) const {
  return spec_.pipelined ? round_up(count, kPipelinedCalls) : count;
}

// A short stretch may fit into a buffer or a burst allowance, so its speed is trusted only so far.
std::uint64_t StopRule::growing_to(Seconds time) const {
  return in_whole_groups(latest_count_ == 0 ? 1
                                            : std::min(iterations_in(time), 16 * latest_count_));
}

// The shortest stretch so far bounds what starting and draining cost. That should be a hundredth.
Seconds StopRule::default_stretch() const {
  if (in_step_) return kDefaultBudget / (kStretchesToSettle + 1);
  if (latest_count_ == 0) return kShortStretch;
  return std::clamp(100 * shortest_time_, kShortStretch, kDefaultBudget / kStretchesToSettle);
}

// A shaper saves no more than its burst, however long the pause.
Seconds StopRule::time_of_a_burst() const {
  const auto bytes = static_cast<double>(std::max<std::uint64_t>(iteration_bytes(spec_), 1));
  const auto count = static_cast<double>(std::max<std::uint64_t>(latest_count_, 1));
  return latest_time_ * kLargestBurstBytes / (count * bytes);
}

Seconds StopRule::stretch_that_hides_pauses() const {
  return std::min(3 * std::min(usual_pause_, time_of_a_burst()) / kMostPausedShare, kLongStretch);
}

bool StopRule::has_default_estimate() const {
  const Seconds paused = std::min(paused_, time_of_a_burst() * static_cast<double>(stretches_));
  if (paused > kMostPausedShare * elapsed_ && elapsed_ < kBudgetForPauses) return false;
  if (margin().value_or(1) <= kSettled) return true;
  return stretches_ >= kFewestStretches && spent_ + default_stretch() / 2 >= kDefaultBudget;
}

}  // namespace perftest::run
