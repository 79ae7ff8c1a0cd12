#include "run/routine_trial.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"

namespace perftest::run {
namespace {

using namespace std::chrono_literals;

// Long enough to hide the differences between the starts of several senders.
constexpr Seconds kShortestTurn = 2ms;
// Buffers that take longer than this to copy stay in no cache.
constexpr Seconds kLongestCachedPass = 20ms;

// Every routine has one turn in a cycle. A median needs three turns to pass over a disturbed one.
constexpr std::uint32_t kFewestCycles = 3;
constexpr Seconds kTimeForFewestCycles = 1s;
constexpr std::uint32_t kMostCycles = 5;
constexpr Seconds kTimeForMostCycles = 150ms;

// An earlier routine stays unless a later one beats it by this factor, so that noise seldom decides
// between two that are alike.
constexpr double kClearWin = 1.02;

}  // namespace

RoutineTrial::RoutineTrial(std::uint32_t routines, std::uint64_t pass_iterations)
    : pass_iterations_(pass_iterations), speeds_(routines) {}

std::optional<StretchPlan> RoutineTrial::next() const {
  if (is_over()) return std::nullopt;
  return StretchPlan{count_};
}

// A routine is judged by its median turn. Its fastest turn would flatter a routine that needs a
// cache which other programs leave to it only now and then.
std::uint32_t RoutineTrial::routine() const {
  if (speeds_.size() < 2) return 0;
  if (!is_over()) return turns_ % static_cast<std::uint32_t>(speeds_.size());
  std::vector<double> medians(speeds_.size());
  std::ranges::transform(speeds_, medians.begin(), upper_median_of);
  const double highest = std::ranges::max(medians);
  std::uint32_t chosen = 0;
  while (medians[chosen] * kClearWin < highest) ++chosen;
  return chosen;
}

void RoutineTrial::record(Seconds time) {
  spent_ += time;
  // If a turn is this short, calibration has gone by a stretch that was held up.
  if (is_calibrated_ && time < kShortestTurn / 4 && routine() == 0) {
    is_calibrated_ = has_settled_ = false;
    turns_ = 0;
    for (std::vector<double>& turns : speeds_) turns.clear();
  }
  if (!is_calibrated_) return calibrate(time);
  // The previous routine has left the caches in a state of its own.
  has_settled_ = turns_settle_ && !has_settled_;
  if (has_settled_) return;
  speeds_[routine()].push_back(static_cast<double>(count_) / time.count());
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
  const std::size_t routines = speeds_.size();
  if (routines < 2) return true;
  if (turns_ == 0 || turns_ % routines != 0 || has_settled_) return false;
  const std::size_t cycles = turns_ / routines;
  return cycles >= kMostCycles ||
         spent_ >= (cycles < kFewestCycles ? kTimeForFewestCycles : kTimeForMostCycles);
}

}  // namespace perftest::run
