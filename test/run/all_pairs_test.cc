// The schedule and the verdict of --all-pairs, in simulation.
#include <gmock/gmock.h>

#include <functional>
#include <random>

#include "run/placement.h"
#include "run/schedule.h"
#include "support/rows.h"

namespace perftest::run {
namespace {

using testing::ElementsAre;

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
