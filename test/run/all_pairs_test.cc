// The schedule and the verdict of --all-pairs, in simulation.
#include <gmock/gmock.h>

#include <functional>
#include <random>

#include "output/matrix.h"
#include "run/outliers.h"
#include "run/placement.h"
#include "run/schedule.h"
#include "support/rows.h"

namespace perftest::run {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Schedule, EveryPairMeetsOnceInRoundsOfDisjointPairs) {
  for (const int ranks : {2, 3, 4, 7, 16, 1023, 1024}) {
    const auto size = static_cast<std::size_t>(ranks);
    std::vector<int> met(size * size);
    EXPECT_LE(meeting_count(ranks), ranks);
    for (int round = 0; round < meeting_count(ranks); ++round) {
      std::vector<int> busy(size);
      for (const Pair& pair : meetings(ranks, round)) {
        const auto low = static_cast<std::size_t>(pair.initiator);
        const auto high = static_cast<std::size_t>(pair.target);
        ASSERT_TRUE(low < high && ++met.at(low * size + high) == 1 && ++busy.at(low) == 1 &&
                    ++busy.at(high) == 1);
      }
    }
    EXPECT_EQ(std::ranges::count(met, 1), ranks * (ranks - 1) / 2);
  }
}

// Two ranks to a host, ten times as fast between them, with 3% of noise on every figure. A large
// cluster has only the pairs that are `within` so many ranks of each other.
Outcome judged(int ranks, const std::function<double(int from, int to)>& speed,
               int within = 1 << 20) {
  std::vector<HostInfo> hosts(static_cast<std::size_t>(ranks));
  for (int rank = 0; HostInfo & host : hosts) {
    host.rank = rank++;
    host.name = host.machine_id = "node" + std::to_string(host.rank / 2);
  }
  std::mt19937 random(1);
  std::lognormal_distribution noise(0.0, 0.03);
  Result result{test::spec_of("-t put_bw --all-pairs"), RowStatus::ok};
  Outcome outcome;
  for (int from = 0; from < ranks; ++from) {
    for (int to = std::max(from - within, 0); to < std::min(from + within + 1, ranks); ++to) {
      if (from == to) continue;
      result.ranks = {from, to};
      result.figures =
          Figures{0, 1, 1, 1'000'000'000,
                  Seconds(noise(random) / speed(from, to) / (from / 2 == to / 2 ? 10 : 1))};
      outcome.results.push_back(result);
    }
  }
  judge_pairs(outcome, hosts);
  return outcome;
}

std::ptrdiff_t outliers_in(const Outcome& outcome) {
  return std::ranges::count_if(
      outcome.results, [](const Result& each) { return each.notes.contains(Note::outlier); });
}

TEST(Verdict, AHealthyClusterHasNoneThoughItsHostsAreFasterInside) {
  const Outcome outcome = judged(16, [](int, int) { return 1; });
  EXPECT_THAT(outcome.verdicts, testing::IsEmpty());
  EXPECT_THAT(output::matrix_of(outcome), HasSubstr("no link or rank stands out"));
}

TEST(Verdict, ALinkThatIsSlowOneWayIsNamedWithItsDirection) {
  const Outcome outcome =
      judged(8, [](int from, int to) { return from == 5 && to == 2 ? 0.6 : 1; });
  ASSERT_EQ(outcome.verdicts.size(), 1U);
  EXPECT_THAT(outcome.verdicts[0].text,
              HasSubstr("slow link: from rank 5 on node2 to rank 2 on node1"));
  EXPECT_EQ(outliers_in(outcome), 1);
  EXPECT_THAT(output::matrix_of(outcome),
              testing::ContainsRegex("\n +5 +[0-9.]+ +[0-9.]+ +[0-9.]+\\* "));
}

TEST(Verdict, ASlowRankIsNamedOnceEvenWhenHalfOfAllLinksAreItsOwn) {
  const Outcome outcome = judged(
      4, [](int from, int to) { return (from == 3 || to == 3) && from / 2 != to / 2 ? 0.3 : 1; });
  ASSERT_EQ(outcome.verdicts.size(), 1U);
  EXPECT_TRUE(outcome.verdicts[0].is_rank);
  EXPECT_THAT(outcome.verdicts[0].ranks, ElementsAre(3));
}

TEST(Verdict, AFabricsTwoTiersDoNotHideASlowLink) {
  const Outcome outcome = judged(16, [](int from, int to) {
    return from == 1 && to == 12 ? 0.25 : from / 6 == to / 6 ? 1.4 : 1;
  });
  ASSERT_EQ(outcome.verdicts.size(), 1U);
  EXPECT_THAT(outcome.verdicts[0].ranks, ElementsAre(1, 12));
}

TEST(Verdict, AFailedPairIsNamedAndGetsNoAllClear) {
  Outcome outcome = judged(4, [](int, int) { return 1; });
  outcome.results[1].figures.reset();
  outcome.results[1].status = RowStatus::failed;
  EXPECT_THAT(output::matrix_of(outcome), HasSubstr("0 to 2: failed"));
  EXPECT_THAT(output::matrix_of(outcome), testing::Not(HasSubstr("stands out")));
}

TEST(Verdict, Among1024RanksExactlyTheSlowRankAndTheSlowLinksAreNamed) {
  const auto speed = [](int from, int to) {
    const auto [low, high] = std::minmax(from, to);
    const bool bad_card = (from == 700 || to == 700) && from / 2 != to / 2;
    return bad_card || (low == 10 && high == 21) || (low == 40 && high == 41) ? 0.4 : 1;
  };
  const Outcome outcome = judged(1024, speed, 24);
  ASSERT_EQ(outcome.verdicts.size(), 3U);
  EXPECT_THAT(outcome.verdicts[0].ranks, ElementsAre(700));
  EXPECT_THAT(outcome.verdicts[1].ranks, ElementsAre(10, 21));
  EXPECT_THAT(outcome.verdicts[2].text, HasSubstr("inside a host"));
  EXPECT_EQ(outliers_in(outcome), 2 * 47 + 4);
}

TEST(Berths, RanksWithTheSameCpusShareThemOutAndBoundOnesKeepTheirs) {
  HostInfo unbound;
  unbound.cpus = {0, 1, 2, 3, 4, 5, 6, 7};
  unbound.cores = 4;
  HostInfo elsewhere = unbound;
  elsewhere.machine_id = "another";
  const std::vector<Berth> berths = share_out({&unbound, &unbound, &elsewhere});
  EXPECT_THAT(berths[0].cpus, ElementsAre(0, 1, 4, 5));
  EXPECT_THAT(berths[1].cpus, ElementsAre(2, 3, 6, 7));
  EXPECT_EQ(berths[1].cores, 2U);
  EXPECT_EQ(berths[2].cpus, unbound.cpus);
  EXPECT_FALSE(berths[0].crowded);
  EXPECT_FALSE(share_out(std::vector<const HostInfo*>(8, &unbound)).back().crowded);
  EXPECT_TRUE(share_out(std::vector<const HostInfo*>(9, &unbound)).front().crowded);
}

}  // namespace
}  // namespace perftest::run
