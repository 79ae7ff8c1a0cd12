#include "cli/options.h"

#include <gmock/gmock.h>

#include "cli/finish.h"
#include "cli/help.h"
#include "core/errors.h"
#include "support/rows.h"

namespace perftest::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<std::uint64_t> sizes_of(std::string_view line) {
  std::vector<std::uint64_t> sizes;
  for (const Row& row : plan_of(line).rows) sizes.push_back(row.spec.size_bytes);
  return sizes;
}

TEST(Options, ATestAloneGetsTheDocumentedDefaults) {
  const Spec spec = spec_of("-t put_bw");
  EXPECT_EQ(spec.name, "put_bw");
  EXPECT_EQ(spec.transport, "ucp");
  EXPECT_EQ(spec.initiator.backend, "cpu");
  EXPECT_EQ(spec.size_bytes, 8U);
  EXPECT_EQ(spec.senders, 1U);
  EXPECT_EQ(spec.outstanding, 32U);
  EXPECT_EQ(spec.verify, Verify::last);
  EXPECT_EQ(spec.timeout, 30s);
  EXPECT_FALSE(spec.iterations || spec.duration || spec.warmup_iterations);
}

TEST(Options, EachValueReachesItsField) {
  const Spec spec = spec_of(
      "-t GET_BW --transport=LSA -s2M -n 1e3 -w 7 -O16 -F 4 --verify off --working-set 1G "
      "--timeout 250ms -a rocm");
  EXPECT_EQ(spec.test->name, "get_bw");
  EXPECT_EQ(spec.transport, "lsa");
  EXPECT_EQ(spec.initiator.backend, "hip");
  EXPECT_EQ(spec.size_bytes, 2'097'152U);
  EXPECT_EQ(spec.iterations, 1000U);
  EXPECT_EQ(spec.warmup_iterations, 7U);
  EXPECT_EQ(spec.outstanding, 16U);
  EXPECT_EQ(spec.fc_window, 4U);
  EXPECT_EQ(spec.verify, Verify::off);
  EXPECT_EQ(spec.working_set_bytes, kGiB);
  EXPECT_EQ(spec.timeout, 250ms);
  EXPECT_TRUE(spec_of("-t put_bw --disable-p2p").disable_p2p);
}

TEST(Options, UcpNamesAreATestAndItsTransport) {
  EXPECT_EQ(spec_of("-t ucp_put_lat").test->name, "put_lat");
  EXPECT_EQ(spec_of("-t ucp_get").test->name, "get_lat");
  EXPECT_EQ(find_test("ucp_get").transport, "ucp");
  EXPECT_EQ(find_test("get_lat").transport, "");
}

TEST(Options, SizesGiveARowEachAndASizeListGivesOneMessage) {
  EXPECT_THAT(sizes_of("-t put_bw --sizes 8:64"), ElementsAre(8, 16, 32, 64));
  EXPECT_THAT(sizes_of("-t put_bw --sizes 1K:20K:4"), ElementsAre(1024, 4096, 16384));
  EXPECT_THAT(sizes_of("-t put_bw --sizes 3,1,2"), ElementsAre(3, 1, 2));
  EXPECT_THAT(sizes_of("-t put_bw -s 1K,8,3"), ElementsAre(1035));
}

TEST(Options, ASenderIsOneGroupAtTheLevel) {
  EXPECT_EQ(spec_of("-t put_bw -T 64:2").senders, 128U);
  EXPECT_EQ(spec_of("-t put_bw -T 64:2 -L warp").senders, 4U);
  EXPECT_EQ(spec_of("-t put_bw -T 64:2 -L block").senders, 2U);
  EXPECT_EQ(spec_of("-t put_bw -L warp").senders, 1U);
  EXPECT_EQ(spec_of("-t put_bw -T 64 --split -s 5").senders, 5U);
}

TEST(Options, BackendsAndMemoryGoByRank) {
  const Spec spec = spec_of("-t put_bw -a cuda:3,rocm -m cuda-managed,host");
  EXPECT_EQ(spec.initiator.gpu, 3);
  EXPECT_EQ(spec.initiator.memory_type().name, "cuda-managed");
  EXPECT_EQ(spec.target.backend, "hip");
  EXPECT_EQ(spec.target.gpu, std::nullopt);
  EXPECT_EQ(spec.target.memory_type().name, "host");
  EXPECT_EQ(spec_of("-t put_bw -a hip").target.memory_type().name, "rocm");
  EXPECT_THAT(usage_error_of("-t put_bw -a cuda -m rocm"), StartsWith("-m rocm"));
}

TEST(Options, OnlyPiecewiseTestsKeepTheElementsApart) {
  EXPECT_THAT(spec_of("-t ucp_put_multi_bw -s 256:3").pieces, ElementsAre(256, 256, 256));
  EXPECT_THAT(spec_of("-t ucp_put_partial_lat -s 1,2").pieces, ElementsAre(1, 2));
  EXPECT_THAT(spec_of("-t ucp_put_single_bw -s 256:3").pieces, ElementsAre(768));
  EXPECT_THAT(usage_error_of("-t put_multi_bw -s 8,8 --split"), StartsWith("--split"));
}

TEST(Options, ChannelsHaveAPolicyAndApplyToQueues) {
  const Spec spec = spec_of("-t put_bw --transport proxy --channels 4 -Y random:7");
  EXPECT_EQ(spec.channels, 4U);
  EXPECT_EQ(spec.channel_policy, ChannelPolicy::random);
  EXPECT_EQ(spec.channel_seed, 7U);
  EXPECT_THAT(plan_of("-t put_bw --channels 4").warnings, ElementsAre(HasSubstr("proxy")));
}

TEST(Options, TheWindowIsWhatWillReallyRun) {
  EXPECT_EQ(spec_of("-t put_bw -O 2 -F 4").fc_window, 2U);
  EXPECT_EQ(spec_of("-t put_bw -s 64M --verify all").outstanding, 2U);
  EXPECT_EQ(spec_of("-t put_bw -s 64M --verify all -O 8").outstanding, 8U);
  EXPECT_EQ(spec_of("-t put_lat -O 16").outstanding, 1U);
}

TEST(Options, AnOptionThatChangesNothingIsPointedOut) {
  EXPECT_THAT(plan_of("-t put_lat -O 16").warnings, ElementsAre(StartsWith("-O 16 has no effect")));
  EXPECT_THAT(plan_of("-t get_bw --fence").warnings, ElementsAre(HasSubstr("ping-pongs")));
  EXPECT_THAT(plan_of("--suite quick -s 4").warnings, ElementsAre(HasSubstr("override")));
  EXPECT_THAT(plan_of("--suite quick -O 16 -n 5").warnings, ElementsAre());
}

TEST(Options, ABadValueIsNamedWithItsOption) {
  for (const std::string bad : {"-s 8x",          "-s -5",
                                "-s 0",           "-s 4k,,8",
                                "-s 2000G",       "-n abc",
                                "-n 1.5",         "-w -1",
                                "-O -1",          "-O 4097",
                                "-F 0",           "-T 0",
                                "-T 1:0",         "-T 2000",
                                "-T 1:2:3",       "-L grid",
                                "-L lane",        "-a tpu",
                                "-p 70000",       "-c 1-0",
                                "-c a",           "--size 8x",
                                "--sizes 64:8",   "--sizes 8:64:1",
                                "--duration 0",   "--timeout 3x",
                                "--verify some",  "--transport pigeon",
                                "--format xml",   "--working-set lots",
                                "-a cuda:x",      "-a cuda,hip,cpu",
                                "-m flash",       "--channels 0",
                                "-Y both",        "-Y single:3",
                                "-s 8:0",         "-s 8,8:2",
                                "--suite nosuch", "--ranks 0",
                                "--ranks 1025"}) {
    EXPECT_THAT(usage_error_of("-t put_bw " + bad), StartsWith(bad + ": "));
  }
}

TEST(Options, MistakesSayWhatToDo) {
  EXPECT_THAT(usage_error_of("-t saxpy -s 0"), HasSubstr("an array cannot be empty"));
  EXPECT_THAT(usage_error_of("-t putlat"), HasSubstr("nearest is put_lat"));
  EXPECT_THAT(usage_error_of("-t put_bw --verfy all"), HasSubstr("nearest is --verify"));
  EXPECT_THAT(usage_error_of("-t put_bw -Z"), StartsWith("-Z: no such option"));
  EXPECT_THAT(usage_error_of("-t put_bw -s"), "-s: needs a value");
  EXPECT_THAT(usage_error_of("-t put_bw --size= -n 4"), "--size=: needs a value");
  EXPECT_THAT(usage_error_of("-t put_lat --fence=no"), "--fence=no: takes no value");
  EXPECT_THAT(usage_error_of("-t put_bw -L grid"), HasSubstr("-L block --split"));
  EXPECT_EQ(usage_error_of("-t put_bw -L warp -T 48"),
            "-T 48 is not a whole number of 32-lane warps; use -T 32 or -T 64, or -L thread");
  EXPECT_THAT(usage_error_of("-t put_bw --to-itself"), HasSubstr("no such option"));
  EXPECT_THAT(usage_error_of("--pair"), HasSubstr("-t NAME"));
}

TEST(Options, ContradictionsNameBothSides) {
  for (const auto& [one, other] : {std::pair{"-n 5", "--duration 1s"},
                                   {"-s 8", "--sizes 8:16"},
                                   {"-t ucp_put_bw", "--transport lsa"},
                                   {"--pair", "-l"},
                                   {"--pair", "node1"},
                                   {"--pair", "-p"},
                                   {"--pair", "--ranks 3"},
                                   {"--ranks 3", "-l"},
                                   {"--ranks 3", "node1"},
                                   {"--ranks 3", "-p"},
                                   {"--ranks 3", "-6"},
                                   {"node1", "node2"}}) {
    const std::string value = other == std::string("-p") ? " 1" : "";
    EXPECT_THAT(usage_error_of(std::string(one) + " " + other + value),
                AllOf(HasSubstr(one), HasSubstr(other)));
  }
}

TEST(Options, PairIsTwoLocalRanks) {
  const auto ranks_of = [](std::string_view line) {
    return cli::parse_command_line(words_of(line), app::builtin_registry().inventory)
        .run.local_ranks;
  };
  EXPECT_EQ(ranks_of("-t put_bw"), std::nullopt);
  EXPECT_EQ(ranks_of("--pair"), 2U);
  EXPECT_EQ(ranks_of("--ranks 2 --pair"), 2U);
  EXPECT_EQ(ranks_of("--ranks 1024"), 1024U);
  EXPECT_EQ(usage_error_of("--ranks 4 --bind ::1"), "--bind: --ranks 4 opens no port");
}

TEST(Options, APeerMayNameNothingButTheOptionsOfATest) {
  const Inventory inventory = app::builtin_registry().inventory;
  for (const char* name : {"save", "batch", "cpus", "nosuch"}) {
    EXPECT_THROW(cli::spec_from_options({"", {{"test", "put_bw"}, {name, "0"}}}, inventory),
                 UsageError);
  }
  EXPECT_THROW(cli::spec_from_options({"", {{"test", "put_bw"}, {"size", "0"}}}, inventory),
               UsageError);
}

TEST(Help, OpensWithExamplesAndCoversEveryOptionAndTest) {
  const Inventory inventory = app::builtin_registry().inventory;
  const std::string help = cli::help_text(inventory, "all");
  EXPECT_LT(help.find("perftest --pair --suite quick"), help.find("--test"));
  for (const Option* option : cli::option_table(inventory)) {
    if (option->topic >= Topic::hidden) continue;
    EXPECT_THAT(help, HasSubstr("--" + std::string(option->name) + " "));
  }
  for (const TestInfo* test : inventory.tests) {
    EXPECT_THAT(help, HasSubstr("  " + std::string(test->name) + " "));
  }
}

}  // namespace
}  // namespace perftest::test
