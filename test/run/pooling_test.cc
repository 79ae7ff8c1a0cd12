#include "run/pooling.h"

#include <gmock/gmock.h>

#include <cmath>

#include "run/figures.h"
#include "support/rows.h"

namespace perftest::run {
namespace {

Result round_of(std::uint64_t iterations, double each_s) {
  Result result{test::spec_of("-t get_lat"), RowStatus::ok};
  const double seconds = each_s * static_cast<double>(iterations);
  Figures& figures =
      result.figures.emplace(Figures{0, iterations, iterations, 8 * iterations, Seconds(seconds)});
  figures.distribution = {{{each_s, iterations}}, iterations, seconds, each_s, each_s};
  figures.latency = summarise(figures.distribution, result.spec);
  figures.margin = 0.001;
  return result;
}

TEST(Rounds, TotalsAddUpPercentilesCoverAllAndDriftIsInsideTheInterval) {
  Rounds rounds;
  for (const double each_s : {1.0, 1.0, 1.1, 1.2, 1.2}) rounds.add(round_of(100, each_s));
  const Result result = rounds.finish();
  const Figures& figures = result.figures.value();
  EXPECT_EQ(result.rounds, 5U);
  EXPECT_EQ(figures.iterations, 500U);
  EXPECT_DOUBLE_EQ(figures.latency.mean.count(), 1.1);
  EXPECT_DOUBLE_EQ(figures.latency.p50.count(), 1.1);
  EXPECT_DOUBLE_EQ(figures.latency.p90.count(), 1.2);
  EXPECT_NEAR(figures.margin.value(), 2.776 * 0.1 / 1.1 / std::sqrt(5), 1e-6);
  EXPECT_TRUE(result.notes.contains(Note::unstable));
}

TEST(Rounds, AFailureInAnyRoundTakesTheFiguresButAnInterruptDoesNot) {
  Result ended{test::spec_of("-t get_lat"), RowStatus::failed, "wrong data"};
  Rounds failed;
  failed.add(round_of(100, 1));
  failed.add(ended);
  EXPECT_FALSE(failed.wants_more());
  EXPECT_FALSE(failed.finish().figures);

  ended.notes = {Note::interrupted};
  Rounds interrupted;
  interrupted.add(round_of(100, 1));
  interrupted.add(ended);
  EXPECT_EQ(interrupted.finish().figures.value().iterations, 100U);
}

}  // namespace
}  // namespace perftest::run
