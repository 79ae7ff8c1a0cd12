#include "run/pooling.h"

#include <gmock/gmock.h>

#include <cmath>

#include "support/rows.h"
#include "support/two_ranks.h"

namespace perftest::run {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

class RepeatedRow : public testing::Test {
 protected:
  Measurement round_of(std::uint64_t iterations, double each_s) const {
    const double seconds = each_s * static_cast<double>(iterations);
    return {record_of(spec_),
            Totals{.iterations = iterations,
                   .messages = iterations,
                   .bytes = 8 * iterations,
                   .time = Seconds(seconds),
                   .latencies = {{{each_s, iterations}}, iterations, seconds, each_s, each_s},
                   .margin = 0.001}};
  }

  Measurement ended_round(RowStatus status) const {
    Measurement round{record_of(spec_)};
    mark_not_ok(round.record, status, "the reason");
    return round;
  }

  Spec spec_ = test::spec_of("-t get_lat");
  Rounds rounds_{spec_, /*repeats=*/true};
};

TEST_F(RepeatedRow, TotalsAddUpPercentilesCoverAllAndDriftIsInsideTheInterval) {
  for (const double each_s : {1.0, 1.0, 1.1, 1.2, 1.2}) rounds_.add(round_of(100, each_s));
  const Record record = rounds_.record();
  const test::Figures figures = test::figures_of(record);
  EXPECT_EQ(record.rounds, 5U);
  EXPECT_EQ(figures.iterations, 500U);
  EXPECT_DOUBLE_EQ(figures.latency.mean.count(), 1.1);
  EXPECT_DOUBLE_EQ(figures.latency.p50.count(), 1.1);
  EXPECT_DOUBLE_EQ(figures.latency.p90.count(), 1.2);
  EXPECT_NEAR(test::margin_in(record), 2 * 2.7764 * 0.1 / 1.1 / std::sqrt(5), 1e-5);
  EXPECT_EQ(record.interval.value().scope, "processes");
  EXPECT_EQ(record.per_round_p99_us, (std::vector{1e6, 1e6, 1.1 * 1e6, 1.2e6, 1.2e6}));
  EXPECT_TRUE(record.has_note(Note::unstable));
  EXPECT_THAT(record.per_round, ElementsAre(DoubleEq(1e6), DoubleEq(1e6), DoubleEq(1.1e6),
                                            DoubleEq(1.2e6), DoubleEq(1.2e6)));
}

TEST_F(RepeatedRow, RoundsThatAgreeStillLeaveHalfAPercent) {
  for (int round = 0; round < 3; ++round) rounds_.add(round_of(100, 1));
  EXPECT_NEAR(test::margin_in(rounds_.record()), 0.005, 1e-9);
}

TEST_F(RepeatedRow, ThePathNamesWhatEachRoundUsed) {
  for (const char* path : {"memcpy", "vector stores", "memcpy"}) {
    Measurement round = round_of(100, 1);
    round.record.path = path;
    rounds_.add(round);
  }
  EXPECT_EQ(rounds_.record().path, "memcpy; vector stores");
}

TEST_F(RepeatedRow, ADisturbanceCountsByItsShareOfAllRounds) {
  Measurement disturbed = round_of(100, 1);
  disturbed.record.disturbance = Disturbance{.cause = "steal", .share = 0.25};
  rounds_.add(round_of(100, 1));
  rounds_.add(disturbed);
  EXPECT_TRUE(rounds_.record().has_note(Note::disturbed));
  EXPECT_DOUBLE_EQ(rounds_.record().disturbance.value().share, 0.125);
  rounds_.add(round_of(100, 1));
  EXPECT_FALSE(rounds_.record().has_note(Note::disturbed));
  EXPECT_FALSE(rounds_.record().disturbance);
}

TEST_F(RepeatedRow, AFailureInAnyRoundTakesTheFiguresButNotTheListOfFinishedRounds) {
  rounds_.add(round_of(100, 1));
  EXPECT_TRUE(rounds_.wants_more());
  rounds_.add(ended_round(RowStatus::failed));
  EXPECT_FALSE(rounds_.wants_more());
  EXPECT_EQ(rounds_.record().status, RowStatus::failed);
  EXPECT_FALSE(rounds_.record().seconds);
  EXPECT_THAT(rounds_.record().per_round, ElementsAre(1e6));
}

TEST_F(RepeatedRow, AnInterruptKeepsTheFinishedRounds) {
  Measurement interrupted = ended_round(RowStatus::skipped);
  interrupted.record.add_note(Note::interrupted);
  rounds_.add(round_of(100, 1));
  rounds_.add(interrupted);
  EXPECT_FALSE(rounds_.wants_more());
  EXPECT_EQ(test::figures_of(rounds_.record()).iterations, 100U);
  EXPECT_TRUE(rounds_.record().has_note(Note::interrupted));
}

TEST_F(RepeatedRow, ARoundThatWasNeverStartedKeepsTheFinishedOnes) {
  rounds_.add(round_of(100, 1));
  rounds_.add(round_of(100, 1));
  rounds_.add(ended_round(RowStatus::skipped), /*was_started=*/false);
  EXPECT_EQ(test::figures_of(rounds_.record()).iterations, 200U);
  EXPECT_EQ(rounds_.record().rounds, 2U);
  EXPECT_TRUE(rounds_.record().has_note(Note::interrupted));
}

TEST_F(RepeatedRow, ARanksLatencyIsItsMeanOverTheIterationsOfAllRounds) {
  Measurement first = round_of(100, 1);
  first.totals.value().per_rank = {{0, "a", 10}, {1, "b", 20}};
  Measurement second = round_of(300, 1);
  second.totals.value().per_rank = {{0, "a", 10}, {1, "b", 60}};
  rounds_.add(first);
  rounds_.add(second);
  EXPECT_THAT(rounds_.record().per_rank,
              ElementsAre(testing::FieldsAre(0, "a", 10), testing::FieldsAre(1, "b", 50)));
}

TEST_F(RepeatedRow, RoundsOfDifferentSizesAreNotPooled) {
  Measurement larger = round_of(100, 1);
  larger.record.size = 16;
  rounds_.add(round_of(100, 1));
  rounds_.add(larger);
  EXPECT_EQ(rounds_.record().status, RowStatus::failed);
  EXPECT_THAT(rounds_.record().reason, testing::HasSubstr("give -s"));
}

}  // namespace
}  // namespace perftest::run
