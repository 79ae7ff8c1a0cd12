#include "run/routine_trial.h"

#include <algorithm>
#include <cmath>

namespace perftest::run {
namespace {

using namespace std::chrono_literals;

// Long enough to hide the differences between the starts of several senders.
constexpr Seconds kShortestTurn = 2ms;
// Buffers that take longer than this to copy stay in no cache.
constexpr Seconds kLongestCachedPass = 20ms;

// Every routine has one turn in a cycle, and there are at least two cycles if time allows.
constexpr std::uint32_t kMostCycles = 4;
constexpr Seconds kTimeForMoreCycles = 150ms;
constexpr Seconds kTimeForASecondCycle = 1s;

// An earlier routine stays unless a later one beats it by this factor, so that noise seldom decides
// between two that are alike.
constexpr double kClearWin = 1.02;

}  // namespace

RoutineTrial::RoutineTrial(std::uint32_t routines, std::uint64_t pass_iterations)
    : pass_iterations_(pass_iterations), shortest_times_(routines, Seconds::max()) {}

std::optional<StretchPlan> RoutineTrial::next() const {
  if (is_over()) return std::nullopt;
  return StretchPlan{count_};
}

// Other work on the machine only ever lengthens a turn, so the shortest turn is the truest.
std::uint32_t RoutineTrial::routine() const {
  if (!is_over()) return turns_ % static_cast<std::uint32_t>(shortest_times_.size());
  const Seconds shortest = std::ranges::min(shortest_times_);
  std::uint32_t chosen = 0;
  while (shortest_times_[chosen] / kClearWin > shortest) ++chosen;
  return chosen;
}

void RoutineTrial::record(Seconds time) {
  spent_ += time;
  // If a turn is this short, calibration has gone by a stretch that was held up.
  if (is_calibrated_ && time < kShortestTurn / 4 && routine() == 0) {
    is_calibrated_ = has_settled_ = false;
    turns_ = 0;
    std::ranges::fill(shortest_times_, Seconds::max());
  }
  if (!is_calibrated_) return calibrate(time);
  // The previous routine has left the caches in a state of its own.
  has_settled_ = turns_settle_ && !has_settled_;
  if (has_settled_) return;
  Seconds& shortest = shortest_times_[routine()];
  shortest = std::min(shortest, time);
  ++turns_;
}

// A stretch grows until it is long enough to time and, if a cache could hold the buffers, goes
// through them all.
void RoutineTrial::calibrate(Seconds time) {
  const auto count = static_cast<double>(count_);
  const Seconds pass = time * static_cast<double>(pass_iterations_) / count;
  turns_settle_ = pass <= kLongestCachedPass;
  const Seconds wanted = std::clamp(pass, kShortestTurn, kLongestCachedPass);
  is_calibrated_ = time >= wanted * 0.99;
  if (is_calibrated_) return;
  count_ = static_cast<std::uint64_t>(std::ceil(count * std::min(1.1 * wanted / time, 16.0)));
}

bool RoutineTrial::is_over() const {
  const std::size_t routines = shortest_times_.size();
  if (routines < 2) return true;
  if (turns_ == 0 || turns_ % routines != 0 || has_settled_) return false;
  const std::size_t cycles = turns_ / routines;
  return cycles >= kMostCycles ||
         spent_ >= (cycles == 1 ? kTimeForASecondCycle : kTimeForMoreCycles);
}

}  // namespace perftest::run
