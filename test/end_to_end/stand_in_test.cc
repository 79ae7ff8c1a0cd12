// The executable under other tools' names, read by the rules of the scripts that people run.
#include <algorithm>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "core/text.h"
#include "end_to_end/common.h"

namespace perftest::test {
namespace {

using Fields = std::vector<std::string>;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Not;
using testing::SizeIs;

Fields fields_in(std::string_view line) {
  std::istringstream stream{std::string(line)};
  return {std::istream_iterator<std::string>(stream), {}};
}

Fields first_line_with(const std::string& text, std::string_view word) {
  for (const std::string_view line : split(text, '\n')) {
    if (line.find(word) != std::string_view::npos) return fields_in(line);
  }
  return {};
}

// Every line that is not blank and does not start with #.
std::vector<Fields> data_lines(const std::string& text) {
  std::vector<Fields> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty() && !line.starts_with('#')) lines.push_back(fields_in(line));
  }
  return lines;
}

class StandIn : public testing::Test {
 protected:
  struct Run {
    std::string out;
    json results;
  };

  // Runs a link of that name, which must succeed.
  Run run(const std::string& launcher, const std::string& tool, const std::string& arguments) {
    const std::string link = folder_.path(tool);
    const std::string saved = folder_.path("saved.json");
    const Finished finished =
        Process(fmt::format("sh -c 'ln -sf \"$PERFTEST\" {1} && exec {0} {1} {2} --save {3}'",
                            launcher, link, arguments, saved))
            .finish();
    EXPECT_EQ(finished.code, 0) << finished.err;
    return {finished.out, json::parse(perftest("--format json --show " + saved).out).at("results")};
  }

 private:
  Scratch folder_;
};

class StandInOnMpi : public StandIn {
 protected:
  void SetUp() override {
    if (!kHaveMpi) GTEST_SKIP() << "needs MPI";
  }
};

class StandInOnUcx : public StandIn {
 protected:
  void SetUp() override {
    if (!kHaveUcx) GTEST_SKIP() << "needs UCX";
  }
};

double number_at(const json& row, const char* pointer) {
  return row.at(json::json_pointer(pointer));
}

TEST_F(StandInOnMpi, OsuBandwidthIsInMillionsOfBytes) {
  const Run bw = run("mpirun -np 2", "osu_mbw_mr", "-m 1024:2048 -i 4 -x 1");
  EXPECT_THAT(bw.out, HasSubstr("# [ pairs: 1 ] [ window size: 64 ]"));
  const std::vector<Fields> lines = data_lines(bw.out);
  ASSERT_THAT(lines, AllOf(SizeIs(2), Each(SizeIs(3))));
  EXPECT_EQ(lines[1][0], "2048");
  EXPECT_NEAR(std::stod(lines[1][1]), number_at(bw.results[1], "/bandwidth_bytes_per_s") / 1e6,
              0.006);
  EXPECT_NEAR(std::stod(lines[1][2]), number_at(bw.results[1], "/messages_per_s"), 0.006);
  EXPECT_EQ(bw.results[1].at("verified"), "last");
}

TEST_F(StandInOnMpi, ConfirmedWindowsDeliverEveryMessage) {
  for (const char* benchmark : {"osu_bw", "osu_put_bw", "osu_get_bw"}) {
    const Run stream = run("mpirun -np 2", benchmark, "-m 8192:16384 -W 5 -i 7 -x 1 --verify all");
    ASSERT_THAT(stream.results, SizeIs(2)) << benchmark;
    for (const json& row : stream.results) {
      EXPECT_EQ(row.at("verified"), "all");
      EXPECT_EQ(row.at("messages"), 35);
      EXPECT_EQ(row.at("options").at("confirm-window"), "on");
    }
  }
}

TEST_F(StandInOnMpi, EveryWindowWaitsForItsConfirmation) {
  for (const auto& [test, slow_rank] : {std::pair{"put_bw", 0}, {"tag_bw", 1}}) {
    const json rows =
        results_of(fmt::format("mpirun -np 2 env LD_PRELOAD=" PERFTEST_BUILD_DIR
                               "/test/delayer.so DELAY_RANK={} DELAY_HOW=reply \"$PERFTEST\" -t {} "
                               "--transport mpi --confirm-window -n 3200 -w 32",
                               slow_rank, test));
    EXPECT_EQ(rows.at(0).at("fc_window"), 32) << test;
    EXPECT_GE(number_at(rows.at(0), "/seconds"), 100 * 2e-3) << test;
  }
}

TEST_F(StandInOnMpi, AnOsuCollectiveHasItsColumnsInOrder) {
  const Run sum = run("mpirun -np 2", "osu_reduce_scatter", "-m 64:64 -i 9 -x 1 -f -c -z");
  const Fields line = data_lines(sum.out).at(0);
  ASSERT_THAT(line, ElementsAre("64", testing::_, testing::_, testing::_, "9", "Pass", testing::_,
                                testing::_, testing::_));
  EXPECT_NEAR(std::stod(line[1]), number_at(sum.results[0], "/latency_us/mean"), 0.006);
  EXPECT_NEAR(std::stod(line[3]), number_at(sum.results[0], "/across_ranks/max"), 0.006);
  EXPECT_NEAR(std::stod(line[8]), number_at(sum.results[0], "/latency_us/p99"), 0.006);
}

TEST_F(StandInOnMpi, NcclTestsHaveThirteenFieldsAndBothFooters) {
  const Run gather =
      run("mpirun -np 2", "all_gather_perf", "-b 64K -e 128K -f 2 -g 1 --transport mpi");
  const std::vector<Fields> lines = data_lines(gather.out);
  ASSERT_THAT(lines, AllOf(SizeIs(2), Each(SizeIs(13))));
  EXPECT_THAT(Fields(lines[0].begin(), lines[0].begin() + 5),
              ElementsAre("65536", "8192", "float", "none", "-1"));
  EXPECT_EQ(lines[0][8], "0");
  EXPECT_NEAR(std::stod(lines[1][11]), number_at(gather.results[3], "/busbw_bytes_per_s") / 1e9,
              0.006);
  EXPECT_EQ(gather.results[3].at("in_place"), true);

  const Fields titles = first_line_with(gather.out.substr(gather.out.find("out-of-place")), "size");
  EXPECT_THAT(Fields(titles.end() - 4, titles.end()),
              ElementsAre("time", "algbw", "busbw", "#wrong"));
  EXPECT_THAT(gather.out, HasSubstr("# Out of bounds values : 0 OK\n# Avg bus bandwidth"));
  double mean = 0;
  for (const json& row : gather.results) mean += number_at(row, "/busbw_bytes_per_s") / 4e9;
  EXPECT_NEAR(std::stod(first_line_with(gather.out, "bandwidth").at(5)), mean, mean * 1e-4);
}

TEST_F(StandInOnMpi, AMissedLimitShowsInTheFooter) {
  const Finished finished =
      Process(mpirun(2, "--as all_reduce_perf -b 8 -e 8 --transport mpi --min-busbw 1TB/s"))
          .finish();
  EXPECT_EQ(finished.code, 3);
  EXPECT_EQ(first_line_with(finished.out, "bandwidth").at(6), "FAILED");
}

TEST(StandInFailure, LeavesNoFooterThatAScriptCouldPass) {
  const Finished finished = perftest("--as all_reduce_perf -b 8 -e 8 --transport mpi");
  EXPECT_EQ(finished.code, 1);
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("FAILED"), Not(HasSubstr("OK")), Not(HasSubstr("bandwidth"))));
  EXPECT_THAT(finished.err, HasSubstr("skipped"));
}

TEST_F(StandInOnUcx, TheFinalLineHasItsFieldsWhereScriptsLook) {
  const Run stream = run("env UCX_TLS=self", "ucx_perftest", "-l -t tag_bw -s 1024 -n 2000");
  const Fields line = first_line_with(stream.out, "Final:");
  ASSERT_THAT(line, SizeIs(9));
  EXPECT_EQ(line[1], "2000");
  EXPECT_NEAR(std::stod(line[6]),
              number_at(stream.results[0], "/bandwidth_bytes_per_s") / (1 << 20), 0.006);
  EXPECT_NEAR(std::stod(line[8]), number_at(stream.results[0], "/messages_per_s"), 0.6);
  EXPECT_EQ(stream.results[0].at("bytes"), 1024 * 2000);
}

TEST_F(StandInOnUcx, EveryKindOfTestRunsOnOneThreadWithAnEndpointToItself) {
  Scratch folder;
  std::string lines;
  for (const char* test :
       {"tag_lat", "tag_sync_bw -s 64K", "ucp_am_lat", "ucp_am_bw", "stream_lat", "stream_bw",
        "ucp_put_lat", "ucp_put_bw", "ucp_get", "ucp_add", "ucp_cswap", "ucp_put_lat --verify all",
        "tag_lat --verify all", "ucp_get --verify all", "am_lat -x self"}) {
    lines += fmt::format("row -t {}\n", test);
  }
  const Run all =
      run("env UCX_TLS=self", "ucx_perftest", "-l -n 100 -fv -b " + folder.write("tests", lines));
  EXPECT_THAT(data_lines(all.out), SizeIs(16));
  for (const json& row : all.results) {
    EXPECT_EQ(row.at("status"), "ok") << reason_of(row);
    EXPECT_EQ(row.at("self_endpoint"), true);
    EXPECT_THAT(row.at("cpus").at(0), SizeIs(1));
  }
}

TEST_F(StandInOnUcx, TheProtocolTableIsOnStandardOutputAndTheWarmUpIsCutShort) {
  const Run latency = run("env UCX_PROTO_ENABLE=y UCX_PROTO_INFO=y", "ucx_perftest",
                          "-l -t tag_lat -n 5 -w 1000000000000");
  EXPECT_THAT(latency.out, HasSubstr("eager"));
}

TEST(Help, OpensWithTwoScreensAndHasEveryOptionUnderATopic) {
  const std::string opening = perftest("--help").out;
  EXPECT_LE(std::ranges::count(opening, '\n'), 48);
  std::string by_topic;
  for (const std::string_view line : split(opening, '\n')) {
    if (line.starts_with("  --help ") && !line.starts_with("  --help all"))
      by_topic += perftest("--help " + fields_in(line).at(1)).out;
  }
  const std::string all = perftest("--help all").out;
  for (const std::string_view line : split(all, '\n'))
    EXPECT_LE(display_width(line), kLineColumns) << line;
  for (const std::string_view line :
       split(std::string_view(all).substr(all.find("What to measure")), '\n')) {
    EXPECT_THAT(by_topic, HasSubstr(std::string(line)));
  }
}

TEST(Typing, ALongWarmUpSaysHowLongIsLeftInAPipe) {
  Process process("\"$PERFTEST\" -l -t put_bw --transport lsa -s 1M -n 10 -w 1e9");
  EXPECT_THAT(process.await_err(" left"), HasSubstr("the warm-up of -w 1000000000 has about"));
}

TEST(Typing, ResultsInsideALaunchersBannerPointToSave) {
  Scratch folder;
  const std::string results = perftest("-l -t put_bw --transport lsa -n 10 --format json").out;
  for (const std::string& text :
       {"Job 7 starts\n" + results, results + "Job 7 has ended\n", "[1,0]<stdout>:" + results}) {
    const Finished shown = perftest("--show " + folder.write("out.json", text));
    EXPECT_EQ(shown.code, 2);
    EXPECT_THAT(shown.err, AllOf(HasSubstr("banner"), HasSubstr("--save")));
  }
}

}  // namespace
}  // namespace perftest::test
