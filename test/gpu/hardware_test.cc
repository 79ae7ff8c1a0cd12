// The real executable on real GPUs. Each test skips, with the reason, where it cannot run.
#include "end_to_end/common.h"

namespace perftest::test {
namespace {

class OnGpu : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    static const json backends = json::parse(perftest("--list --format json").out)["backends"];
    for (const json& backend : backends) {
      if (backend["name"] == GetParam() && !backend["available"])
        GTEST_SKIP() << backend["reason"].get<std::string>();
    }
  }

  // Every test at each level. Rows may be skipped only if `optional`: not every host has each path.
  void expect_all_verified(const std::string& options, bool optional = false) const {
    const std::string tests =
        "-t put_lat\n-t put_flush_lat\n-t put_bw\n-t get_lat\n-t get_bw\n-t put_multi_lat\n-t "
        "put_multi_bw\n"
        "-t put_partial_lat\n-t put_partial_bw";
    const std::string shapes =
        "thread -T 8:2 -s 8\nwarp -L warp -T 128:2 -s 1003,8,5000\nblock -L block -T 200:3 -s "
        "70001,3";
    const Finished finished = perftest(
        fmt::format("-a {} -n 20 -w 2 --timeout 10 --format json -b {} -b {} {}", GetParam(),
                    scratch_.write("tests", tests), scratch_.write("shapes", shapes), options));
    const json rows = json::parse(finished.out).at("results");
    int ran = 0;
    for (const json& row : rows) {
      ran += row["status"] == "ok" ? 1 : 0;
      EXPECT_TRUE(row["status"] == "ok" || (optional && row["status"] == "skipped")) << row;
    }
    if (optional && ran == 0) GTEST_SKIP() << rows.at(0)["reason"].get<std::string>();
  }

  Finished run(const std::string& options) const {
    return perftest(
        fmt::format("-l --transport lsa --format json -a {0}:0,{0}:0 {1}", GetParam(), options));
  }

  Scratch scratch_;
};

INSTANTIATE_TEST_SUITE_P(Hardware, OnGpu, testing::Values("cuda", "hip"),
                         [](const auto& each) { return each.param; });

TEST_P(OnGpu, LsaInOneProcess) { expect_all_verified("-l --transport lsa"); }
TEST_P(OnGpu, LsaCheckingEveryMessage) { expect_all_verified("-l --transport lsa --verify all"); }
TEST_P(OnGpu, LsaBetweenProcesses) { expect_all_verified("--pair --transport lsa"); }
TEST_P(OnGpu, ProxyOnHostMemory) {
  expect_all_verified("-l --transport proxy -m host --channels 2 -Y random", true);
}
TEST_P(OnGpu, ProxyOnGpuMemory) { expect_all_verified("-l --transport proxy --disable-p2p", true); }
TEST_P(OnGpu, ProxyBetweenProcesses) { expect_all_verified("--pair --transport proxy", true); }
TEST_P(OnGpu, UcxDeviceApi) { expect_all_verified("--pair --transport ucp", true); }
TEST_P(OnGpu, Ibgda) { expect_all_verified("--pair --transport ibgda --channels 2", true); }

TEST_P(OnGpu, HostThreadsOnGpuMemory) {
  expect_all_verified(fmt::format("--pair -a cpu -m {}", GetParam() == "hip" ? "rocm" : "cuda"),
                      true);
}

TEST_P(OnGpu, TheSurveyAgreesWithItsReplay) {
  for (const json& row : results_of("\"$PERFTEST\" --suite node -a " + GetParam())) {
    if (row.contains("type")) {
      EXPECT_EQ(row["status"], "ok") << row;
    }
  }
}

TEST_P(OnGpu, TheLargestBlockRunsAtTheLargestWindow) {
  EXPECT_EQ(results_of(run("-t put_bw -T 1024:2 -O 4096 -F 1 -n 5000 -w 1"))[0]["messages"],
            10'240'000);
}

TEST_P(OnGpu, AGridThatCannotBeResidentIsRefused) {
  const Finished finished = run("-t put_bw -L block -T 1024:60000");
  EXPECT_EQ(finished.code, 1);
  EXPECT_THAT(finished.err, HasSubstr("cannot be resident"));
}

TEST_P(OnGpu, TheDevicesSecondsAreNoMoreThanAnOutsideClocks) {
  const auto start = std::chrono::steady_clock::now();
  const json row = results_of(run("-t put_lat --duration 5s"))[0];
  const std::chrono::duration<double> outside = std::chrono::steady_clock::now() - start;
  EXPECT_LT(row["seconds"].get<double>(), outside.count());
  EXPECT_GE(row["seconds"].get<double>(), 5);
  EXPECT_GT(row["latency_us"]["p50"].get<double>(), 0);
}

}  // namespace
}  // namespace perftest::test
