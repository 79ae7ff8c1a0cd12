// --every, --rate, --load and --reverse, with all ranks as threads.
#include <gmock/gmock.h>

#include <atomic>

#include "support/rows.h"
#include "support/two_ranks.h"

namespace perftest::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class OverTime : public testing::Test {
 protected:
  Record run(const std::string& options, int ranks = 2, const Adjust& adjust = {}) {
    return run_rows("--transport model " + options, registry_with(model_), adjust, ranks)
        .leader.at(0);
  }

  Model model_;
};

// The model's puts complete at once, and arrive only after the delay.
TEST_F(OverTime, ASeriesCountsNothingBeforeItHasArrived) {
  model_.delay = 200ms;
  const Record result =
      run("-t put_bw -s 1K -n 20 -w 0 --every 1h --disable-p2p", 2,
          [](RankSettings& rank) { rank.self.memory_domain_id = std::to_string(rank.self.rank); });
  ASSERT_EQ(result.series.size(), 1U);
  EXPECT_GE(result.series[0].seconds, 0.1);
  EXPECT_NEAR(result.series[0].value * result.series[0].seconds, 20 * 1024, 0.01);
}

// A busy machine lengthens the puts, which can only add to the points.
TEST_F(OverTime, AnOpenStretchHasOneDrainHoweverManyPoints) {
  model_.cost = 5ms;
  const Record result = run("-t put_bw -w 0 -n 100 --every 10ms");
  EXPECT_GE(result.series.size(), 10U);
  const std::uint64_t flushes = model_.flushes.exchange(0);
  run("-t put_bw -w 0 -n 1");
  EXPECT_EQ(flushes, model_.flushes);
}

// Each iteration takes twice the time between two, so the last is due 100 ms before it leaves.
TEST_F(OverTime, LatencyAtARateCountsFromWhenAMessageWasDue) {
  model_.delay = 4ms;
  const Record result = run("-t get_lat -n 51 -w 0 --rate 500/s");
  EXPECT_GE(figures_of(result).latency.max, 100ms);
  EXPECT_GE(figures_of(result).latency.mean, 50ms);
  EXPECT_TRUE(result.has_note(Note::below_rate));
}

TEST_F(OverTime, AFailedRowKeepsItsPoints) {
  model_.fail_from = 60;
  const Record result = run("-t get_lat -n 100 -w 0 --rate 200/s --every 20ms");
  EXPECT_EQ(result.status, RowStatus::failed);
  EXPECT_FALSE(result.series.empty());
}

TEST_F(OverTime, EveryRankHasItsShareInThePointsOfPairs) {
  const Record result = run("-t put_lat --multi-pair -n 30 --every 1h", 4);
  ASSERT_EQ(result.series.size(), 1U);
  EXPECT_EQ(result.series[0].percentiles.value().iterations, 60U);
}

TEST_F(OverTime, ReverseHasTheLastRanksInitiate) {
  EXPECT_THAT(run("-t put_bw -n 5 --reverse", 3).ranks, ElementsAre(2, 0));
  const Record pairs = run("-t put_bw -n 5 --reverse --multi-pair", 4);
  EXPECT_THAT(pairs.per_rank, ElementsAre(testing::Field(&RankFigure::rank, 2),
                                          testing::Field(&RankFigure::rank, 3)));
}

TEST_F(OverTime, ALoadRunsBesideTheRowAndGivesBothFigures) {
  for (const int ranks : {2, 5}) {
    const Record result =
        run("-t put_lat -n 20 --load '-t put_bw -s 1K --transport model --rate 1MB/s'", ranks);
    ASSERT_TRUE(result.is_ok()) << result.reason;
    const Load::Figures load = result.load.value().figures.value();
    EXPECT_EQ(load.pattern, ranks == 2 ? "pair" : "incast");
    EXPECT_EQ(load.ranks, ranks == 2 ? std::vector({0, 1}) : std::vector({1, 2, 3}));
    EXPECT_GT(load.idle.mean, 0);
    EXPECT_DOUBLE_EQ(load.slowdown_mean, result.latency_us.value().mean / load.idle.mean);
    EXPECT_DOUBLE_EQ(load.slowdown_p99, result.latency_us.value().p99 / load.idle.p99);
    EXPECT_GT(load.bandwidth_bytes_per_s, 0);
    EXPECT_LE(load.bandwidth_bytes_per_s, ranks == 2 ? 1.001e6 : 2.002e6);
    if (load.shares_cpus) {
      EXPECT_TRUE(result.has_note(Note::oversubscribed));
    }
  }
}

TEST_F(OverTime, ALoadThatFailsTakesTheRowWithIt) {
  model_.fail_from = 100;
  const Record result = run("-t put_lat -n 5 -w 0 --load '-t put_bw --transport model'");
  EXPECT_EQ(result.status, RowStatus::failed);
  EXPECT_THAT(result.reason, HasSubstr("the traffic of --load: "));
  EXPECT_FALSE(result.load.value().figures);
}

}  // namespace
}  // namespace perftest::test
