// contrib/bench/over-time, which judges real figures on a shaped link, and so runs with nothing
// beside it.
#include "end_to_end/common.h"

namespace perftest::test {
namespace {

void expect_checks_met(const std::string& filter) {
  constexpr int kNoNamespaces = 77;
  if (!kHaveUcx) GTEST_SKIP() << "built without UCX";
  if (Process("jq --version").finish().code != 0) GTEST_SKIP() << "jq is not installed";
  Process process(PERFTEST_SOURCE_DIR "/contrib/bench/over-time '" + filter + "'");
  process.allow(std::chrono::minutes(10));
  const Finished finished = process.finish();
  if (finished.code == kNoNamespaces) GTEST_SKIP() << "shaped links cannot be made here";
  if (finished.code != 0 && finished.err.find("disturbed") != std::string::npos) {
    GTEST_SKIP() << "the machine is busy: " << finished.out;
  }
  EXPECT_EQ(finished.code, 0) << finished.out << finished.err;
  EXPECT_THAT(finished.out, HasSubstr(" met "));
}

TEST(OverTimeBed, ADipAFullLinkAndARateReadAsTheyAre) {
  expect_checks_met("put_bw -s 1M|load|rate put_bw|rate mpi");
}

TEST(OverTimeBedLong, EveryCheckIsMet) { expect_checks_met("."); }

}  // namespace
}  // namespace perftest::test
