// What passes through rank 0 in a large job. These are counts, so they do not depend on the
// machine.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <string>

#include "host/limits.h"
#include "support/scripted_job.h"

namespace perftest::control {
namespace {

class ManyRanks : public testing::TestWithParam<const char*> {
 protected:
  static constexpr int kFew = 128;
  static constexpr int kMany = 1024;

  struct Load {
    double frames = 0;
    double bytes = 0;
  };

  void SetUp() override {
    // Each rank has three socket pairs: one to its worker, and two in its wire.
    constexpr rlim_t kNeeded = 6 * kMany + 100;
    host::raise_open_file_limit();
    rlimit limit{};
    ASSERT_EQ(::getrlimit(RLIMIT_NOFILE, &limit), 0);
    if (limit.rlim_cur < kNeeded) GTEST_SKIP() << "needs " << kNeeded << " open files";
  }

  static Load load_per_rank(int ranks) {
    Load load;
    test::ScriptedJob job({.ranks = ranks});
    for (int rank = 1; rank < ranks; ++rank) {
      job.wire(rank).passes = [&](const Frame& frame) {
        ++load.frames;
        load.bytes += static_cast<double>(frame.payload.size());
        return true;
      };
    }
    const Record record = job.run(GetParam());
    EXPECT_TRUE(record.is_ok()) << record.reason;
    EXPECT_EQ(std::ssize(record.per_rank), record.multi_pair ? ranks / 2 : ranks);
    return {load.frames / (ranks - 1), load.bytes / (ranks - 1)};
  }
};

INSTANTIATE_TEST_SUITE_P(Simulated, ManyRanks,
                         testing::Values("-t allgather", "-t put_bw --multi-pair"),
                         [](const auto& each) { return each.index == 0 ? "all" : "multi_pair"; });

TEST_P(ManyRanks, Rank0sWorkForEachRankOfARowDoesNotGrowWithTheirNumber) {
  const Load few = load_per_rank(kFew);
  const Load many = load_per_rank(kMany);
  EXPECT_GT(few.frames, 5);
  EXPECT_NEAR(many.frames / few.frames, 1, 0.01);
  // The ranks' numbers and names have one more digit.
  EXPECT_NEAR(many.bytes / few.bytes, 1, 0.03);
}

}  // namespace
}  // namespace perftest::control
