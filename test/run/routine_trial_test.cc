#include "run/routine_trial.h"

#include <gmock/gmock.h>

#include <functional>
#include <vector>

namespace perftest::run {
namespace {

using namespace std::chrono_literals;

struct TrialStretch {
  std::uint32_t routine;
  std::uint32_t previous_routine;
  std::uint64_t number;
};

// The time of one iteration.
using TrialCost = std::function<Seconds(const TrialStretch&)>;

struct TrialOutcome {
  std::uint32_t chosen = 0;
  std::uint64_t stretches = 0;
  std::uint64_t last_count = 0;
  Seconds time{};
};

TrialOutcome run_trial(std::uint32_t routines, std::uint64_t pass, const TrialCost& cost) {
  RoutineTrial trial(routines, pass);
  TrialOutcome outcome;
  std::uint32_t previous = 0;
  while (const std::optional<StretchPlan> plan = trial.next()) {
    const std::uint32_t routine = trial.routine();
    const Seconds time =
        cost({routine, previous, outcome.stretches++}) * static_cast<double>(plan->count);
    previous = routine;
    outcome.time += time;
    outcome.last_count = plan->count;
    trial.record(time);
  }
  outcome.chosen = trial.routine();
  return outcome;
}

TrialCost costing(const std::vector<Seconds>& each) {
  return [each](const TrialStretch& stretch) { return each.at(stretch.routine); };
}

TEST(RoutineTrial, OneRoutineNeedsNoStretch) {
  EXPECT_EQ(run_trial(1, 1, costing({1us})).stretches, 0U);
}

TEST(RoutineTrial, ChoosesTheFastestAtAnySpeed) {
  for (const Seconds usual : {Seconds(10ns), Seconds(80us), Seconds(8ms), Seconds(3s)}) {
    for (std::uint32_t fastest = 0; fastest < 3; ++fastest) {
      std::vector<Seconds> each(3, usual);
      each[fastest] *= 0.96;
      EXPECT_EQ(run_trial(3, 1, costing(each)).chosen, fastest) << usual.count();
    }
  }
}

TEST(RoutineTrial, KeepsTheEarlierOfTwoThatAreAlike) {
  EXPECT_EQ(run_trial(3, 1, costing({100ns, 99ns, 200ns})).chosen, 0U);
  EXPECT_EQ(run_trial(3, 1, costing({200ns, 100ns, 99ns})).chosen, 1U);
}

TEST(RoutineTrial, OneInterruptedStretchChangesNothing) {
  for (std::uint64_t interrupted = 0; interrupted < 40; ++interrupted) {
    const auto cost = [&](const TrialStretch& stretch) {
      return Seconds(stretch.routine == 1 ? 50us : 60us) * (stretch.number == interrupted ? 20 : 1);
    };
    EXPECT_EQ(run_trial(3, 1, cost).chosen, 1U) << interrupted;
  }
}

TEST(RoutineTrial, OneLuckyStretchChangesNothing) {
  // The turns of the two sizes do and do not start with a stretch that settles the caches.
  for (const Seconds usual : {Seconds(1ms), Seconds(30ms)}) {
    for (std::uint64_t lucky = 0; lucky < 40; ++lucky) {
      const auto cost = [&](const TrialStretch& stretch) {
        return usual * (stretch.routine == 2 ? 1 : stretch.number == lucky ? 0.8 : 1.6);
      };
      EXPECT_EQ(run_trial(3, 1, cost).chosen, 2U) << lucky << " at " << usual.count();
    }
  }
}

TEST(RoutineTrial, AFirstStretchThatIsHeldUpDoesNotLeaveTheTurnsShort) {
  const auto cost = [](const TrialStretch& stretch) {
    return stretch.number == 0 ? Seconds(50ms) : Seconds(1us);
  };
  EXPECT_GE(run_trial(3, 1, cost).last_count, 1000U);
}

TEST(RoutineTrial, ARoutineIsNotBlamedForTheCachesThatAnotherHasLeft) {
  const auto cost = [](const TrialStretch& stretch) {
    if (stretch.routine == 1) return Seconds(2ms);
    return Seconds(stretch.previous_routine == 1 ? 3ms : 1ms);
  };
  EXPECT_EQ(run_trial(2, 1, cost).chosen, 0U);
}

TEST(RoutineTrial, AStretchCoversBuffersThatACacheCouldHold) {
  EXPECT_GE(run_trial(3, 5000, costing({1us, 1us, 1us})).last_count, 5000U);
}

TEST(RoutineTrial, TakesLittleTimeAtAnySize) {
  EXPECT_LT(run_trial(3, 1, costing({50ns, 50ns, 50ns})).time, 70ms);
  EXPECT_LT(run_trial(3, 1, costing({8ms, 8ms, 8ms})).time, 200ms);
  EXPECT_LT(run_trial(3, 1'000'000'000, costing({1us, 1us, 1us})).time, 300ms);
  EXPECT_EQ(run_trial(3, 1, costing({2s, 2s, 2s})).stretches, 4U);
}

}  // namespace
}  // namespace perftest::run
