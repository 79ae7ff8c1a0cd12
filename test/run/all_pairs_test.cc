// The schedule of --all-pairs.
#include <gmock/gmock.h>

#include <algorithm>
#include <vector>

#include "run/schedule.h"

namespace perftest::run {
namespace {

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

}  // namespace
}  // namespace perftest::run
