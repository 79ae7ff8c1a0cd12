// The rows that other tools' flags stand for, and the advice for those flags on perftest's own
// command line.
#include <gmock/gmock.h>

#include "cli/habits.h"
#include "cli/tools/stand_in.h"
#include "core/text.h"
#include "core/values.h"
#include "support/rows.h"

namespace perftest::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::uint64_t> planned_sizes(const std::string& line) {
  std::vector<std::uint64_t> sizes;
  for (const Row& row : plan_of(line).rows) sizes.push_back(row.spec.size_bytes);
  return sizes;
}

TEST(AsOsu, ABandwidthTestCountsWholeWindowsAndFewerOfLargeMessages) {
  const cli::Plan plan = plan_of("--as osu_bw --pair -m 8192:16384");
  ASSERT_EQ(plan.rows.size(), 2U);
  const Spec& small = plan.rows[0].spec;
  EXPECT_EQ(small.transport, "mpi");
  EXPECT_EQ(small.outstanding, 64U);
  EXPECT_EQ(small.fc_window, 64U);
  EXPECT_EQ(small.iterations, 100U * 64);
  EXPECT_EQ(small.warmup_iterations, 10U * 64);
  EXPECT_EQ(plan.rows[1].spec.iterations, 20U * 64);
  EXPECT_EQ(spec_of("--as osu_bw --pair -m 1M:1M -i 7 -W 3").iterations, 21U);
  EXPECT_THAT(plan.warnings, IsEmpty());
}

TEST(AsOsu, TheTargetConfirmsEachWindowWhereOsusDoes) {
  for (const auto& [call, confirms] :
       std::map<std::string, bool>{{"osu_bw", true},
                                   {"osu_put_bw", true},
                                   {"osu_bibw", false},
                                   {"osu_bw --transport ucp", false}}) {
    const cli::Plan plan = plan_of("--as " + call + " --pair -m 8:8");
    EXPECT_EQ(plan.rows.at(0).spec.tuning.confirms_window, confirms) << call;
    EXPECT_THAT(plan.warnings, IsEmpty()) << call;
  }
}

TEST(AsOsu, EachPutOrGetOfAWindowHasABufferOfItsOwn) {
  EXPECT_EQ(spec_of("--as osu_put_bw --pair -m 1M:1M").working_set_bytes, 64 * kMiB);
  EXPECT_EQ(spec_of("--as osu_get_bw --pair -m 1M:1M -W 4").working_set_bytes, 4 * kMiB);
  EXPECT_EQ(spec_of("--as osu_put_bw --pair -m 8:8").working_set_bytes, 64 * kSlotAlignment);
  EXPECT_EQ(spec_of("--as osu_bw --pair -m 1M:1M").working_set_bytes, 0U);
}

TEST(AsOsu, SizesAreReadAsOsuReadsThem) {
  EXPECT_THAT(planned_sizes("--as osu_latency --pair -m 4"), ElementsAre(1, 2, 4));
  EXPECT_THAT(planned_sizes("--as osu_latency --pair -m0:2"), ElementsAre(0, 1, 2));
  EXPECT_THAT(planned_sizes("--as osu_latency --pair --message-size=2^21:"),
              ElementsAre(2 * kMiB, 4 * kMiB));
  EXPECT_EQ(planned_sizes("--as osu_allreduce").back(), kMiB);
  EXPECT_THAT(planned_sizes("--as osu_allreduce -m 8 -T mpi_float"), ElementsAre(4, 8));
  EXPECT_THAT(planned_sizes("--as osu_reduce_scatter --ranks 4 -m 16"), ElementsAre(1, 2, 4));
  EXPECT_THAT(planned_sizes("--as osu_alltoall --ranks 4 -m 16:64 -M 128"), ElementsAre(16, 32));
}

TEST(AsOsu, LettersPlaceEachRanksBuffers) {
  const auto memories = [](const std::string& flags) {
    const Spec spec = spec_of("--as osu_latency --pair -m 1 " + flags);
    return per_side(spec.initiator.memory_type().name, spec.target.memory_type().name);
  };
  EXPECT_EQ(memories("D D"), "cuda");
  EXPECT_EQ(memories("-d rocm H D"), "host,rocm");
  EXPECT_EQ(memories("-d cuda MD H"), "cuda-managed,host");
  EXPECT_EQ(spec_of("--as osu_bcast -m 1 -d rocm").initiator.memory_type().name, "rocm");
  EXPECT_THAT(plan_of("--as osu_bw --pair -d cuda").warnings,
              ElementsAre(HasSubstr("host memory")));
}

TEST(AsNcclTests, EachSizeIsTwoRowsOfARanksPiece) {
  const cli::Plan plan = plan_of("--as all_gather_perf -b 64 -e 1000 -f 4 -g 6 -d half");
  EXPECT_THAT(planned_sizes("--as all_gather_perf -b 64 -e 1100 -f 4 -g 6"),
              ElementsAre(32, 32, 160, 160));
  EXPECT_THAT(plan.warnings, ElementsAre(HasSubstr("1 line left out")));
  ASSERT_EQ(plan.rows.size(), 2U);
  EXPECT_FALSE(plan.rows[0].spec.in_place);
  const Spec& spec = plan.rows[1].spec;
  EXPECT_TRUE(spec.in_place && spec.pipelined && spec.uses_gpu());
  EXPECT_EQ(spec.transport, "nccl");
  EXPECT_EQ(spec.type.name(), "f16");
  EXPECT_EQ(spec.iterations, 20U);
  EXPECT_THAT(planned_sizes("--as all_reduce_perf -b 1M -e 2M"),
              ElementsAre(kMiB, kMiB, 2 * kMiB, 2 * kMiB));
  EXPECT_FALSE(plan_of("--as all_reduce_perf --transport mpi").rows[0].spec.uses_gpu());
  EXPECT_FALSE(plan_of("--as all_reduce_perf -z 1").rows[0].spec.pipelined);
}

TEST(AsUcxPerftest, HasThatToolsDefaultsAndNewestFlags) {
  const Spec spec = spec_of("--as ucx_perftest -lt tag_bw -epeer");
  EXPECT_EQ(spec.iterations, 1'000'000U);
  EXPECT_EQ(spec.warmup_iterations, 10'000U);
  EXPECT_TRUE(spec.self_endpoint && spec.tuning.handles_errors && !spec.tuning.fails_over);
  EXPECT_TRUE(spec_of("--as ucx_perftest -t tag_bw -efailover").tuning.fails_over);
  EXPECT_TRUE(spec_of("--as ucx_perftest -t tag_bw -efv").tuning.handles_errors);
  EXPECT_EQ(spec_of("--as ucx_perftest -t tag_bw -fV").verify, Verify::all);
  EXPECT_EQ(spec_of("--as ucx_perftest -t tag_bw --duration 1s").iterations, std::nullopt);
  EXPECT_THAT(plan_of("--as ucx_perftest -l -t tag_lat -n 5 -w 1 -V").warnings, IsEmpty());
  EXPECT_THAT(plan_of("--as ucx_perftest -l -t tag_bw -V").warnings,
              ElementsAre(HasSubstr("second thread")));
  EXPECT_TRUE(spec_of("--as ucx_perftest -t tag_bw -fvefailover").tuning.fails_over);
}

TEST(AsAnyTool, WhatCannotBeHonouredIsRefusedByName) {
  for (const auto& [line, words] : std::vector<std::pair<std::string, std::string>>{
           {"osu_put_bw --pair -s fence", "-s fence (--sync-option) is not supported"},
           {"osu_put_bw --pair -b single", "-b is not supported here"},
           {"osu_bw --pair -z", "-z is not supported here"},
           {"osu_bw --pair -P PAPI_TOT_CYC", "--papi"},
           {"osu_latency --pair -W 8", "-W is not supported here"},
           {"osu_latency --pair 8:1024", "unexpected word '8:1024'"},
           {"osu_latency", "needs two ranks"},
           {"osu_mbw_mr --ranks 4 -p 1", "-p"},
           {"osu_bw --pair --bidir", "--bidir does not go with osu_bw"},
           {"osu_bcast -k rotate", "-k rotate"},
           {"osu_bwidth", "no such tool"},
           {"all_reduce_perf -m 4", "-m 4 (--agg_iters)"},
           {"all_reduce_perf -o avg", "-o avg"},
           {"all_reduce_perf -b 1G", "more than"},
           {"all_reduce_perf -Q", "-Q: no such flag"},
           {"all_reduce_perf -g", "-g: needs a value"},
           {"all_reduce_perf -g 8 --ranks 2", "-g 1"},
           {"all_reduce_perf -b 8 -e 1G -i 1", "-i 1"},
           {"all_reduce_perf -N 1e9", "at most"},
           {"all_reduce_perf -n 5 --duration 1s", "--duration does not go"},
           {"all_reduce_perf -c 1 --verify off", "-c is not supported here"},
           {"all_reduce_perf --rep 3", "--rep: no such flag"},
           {"ucx_perftest -t tag_lat -e peer", "-epeer"},
           {"ucx_perftest -t tag_lat -K mlx5_0:1", "-K"}}) {
    EXPECT_THAT(usage_error_of("--as " + line), HasSubstr(words)) << line;
  }
}

TEST(AsAnyTool, TheProgramsNameIsEnough) {
  const Inventory inventory = app::builtin_registry().inventory;
  for (const std::string& name : cli::tool_names(inventory)) {
    const auto line = cli::parse_as_tool("/opt/bin/" + name, {"-h"}, inventory, {});
    EXPECT_THAT(line.value().run.help, HasSubstr("Usage: " + name));
  }
  EXPECT_TRUE(cli::parse_as_tool("all_reduce_perf_mpi", {}, inventory, {}));
  EXPECT_FALSE(cli::parse_as_tool("perftest", {"-t", "tag_lat"}, inventory, {}));
}

TEST(Habits, AnotherToolsFlagsPointToOurs) {
  for (const auto& [line, advice] :
       std::vector<std::pair<std::string, std::string>>{{"-t latency", "-t tag_lat"},
                                                        {"-t bcast", "-t broadcast"},
                                                        {"--json", "--format json"},
                                                        {"-b 8 -e 128M -f 2", "--sizes 8:128M:2"},
                                                        {"-m 8:1024", "--sizes"},
                                                        {"-t tag_bw D D", "-m cuda"},
                                                        {"-c node1", "perftest HOST"},
                                                        {"-s", "is a server"},
                                                        {"node1 -t 10", "--duration"},
                                                        {"node1 -P 4", "-T N"},
                                                        {"node1 -R", "--reverse"},
                                                        {"-a -F node1", "--sizes 2:8M"},
                                                        {"-D 10", "--duration"},
                                                        {"-b 8 -e 8g", "--sizes"},
                                                        {"-a node1", "--sizes 2:8M"},
                                                        {"--ib-dev=mlx5_0", "UCX_NET_DEVICES"},
                                                        {"osu_bw -m 8", "--as"}}) {
    EXPECT_THAT(join(cli::hints_for(words_of(line)), "\n"), HasSubstr(advice)) << line;
  }
  EXPECT_THAT(cli::doubts_about(words_of("node1 -t put_bw -i 1")),
              ElementsAre(HasSubstr("--every")));
  EXPECT_THAT(cli::hints_for(words_of(
                  "node1 -t put_bw -s 1M -c 0,1 -x rc_mlx5 -d mlx5_0:1 -efv -b a.cfg -w 10k")),
              IsEmpty());
}

TEST(Habits, ASuggestionIsNearOrAbsent) {
  EXPECT_THAT(usage_error_of("-t put_latt"), HasSubstr("the nearest is put_lat"));
  for (const std::string line : {"-t latency", "-t bcast", "--json"}) {
    EXPECT_THAT(usage_error_of(line), testing::Not(HasSubstr("nearest")));
  }
}

TEST(Habits, AValueThatWasProbablyMeantOtherwiseKeepsItsMeaningAndWarns) {
  const cli::Plan range = plan_of("-t put_bw -s 8:1024");
  EXPECT_EQ(range.rows.at(0).spec.size_bytes, 8192U);
  EXPECT_THAT(range.warnings,
              ElementsAre(HasSubstr(
                  "one message of 8 KiB; for a result at each size, give --sizes 8:1024")));
  EXPECT_THAT(plan_of("-t put_multi_bw -s 8:1024").warnings, IsEmpty());
  EXPECT_THAT(plan_of("-t tag_bw -s 8,16 -D iov").warnings, IsEmpty());
  const cli::Plan limit = plan_of("-t put_lat --max-lat 5");
  EXPECT_EQ(limit.rows.at(0).spec.max_latency, std::chrono::seconds(5));
  EXPECT_THAT(limit.warnings, ElementsAre(HasSubstr("write 5us")));
  EXPECT_THAT(plan_of("-t put_lat --max-lat 5us").warnings, IsEmpty());
}

TEST(Habits, SizesMayStepFinerThanByDoubling) {
  EXPECT_THAT(parse_sizes("2K:3K:+256"), ElementsAre(2048, 2304, 2560, 2816, 3072));
  EXPECT_THAT(parse_sizes("2K:3K:1.1"), ElementsAre(2048, 2253, 2478, 2726, 2998));
  EXPECT_THAT(parse_sizes("0:4:1.2"), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THROW(parse_sizes("1:1G:+1"), UsageError);
  EXPECT_THROW(parse_sizes("1:8:+0"), UsageError);
  EXPECT_THROW(parse_sizes("1:8:1.0"), UsageError);
}

TEST(Habits, AWideCharacterTakesTwoColumns) {
  EXPECT_EQ(display_width("带宽 é"), 6U);
  EXPECT_EQ(pad("带宽", 5, false), "带宽 ");
  EXPECT_EQ(display_width(""), 0U);
}

}  // namespace
}  // namespace perftest::test
