#include <fmt/format.h>
#include <gmock/gmock.h>

#include "config.h"
#include "core/record.h"
#include "core/text.h"
#include "support/rows.h"
#include "support/scratch.h"

namespace perftest::test {
namespace {

using testing::HasSubstr;

// Each row as its group, its size and its values.
std::string rows_of(const std::string& line) {
  std::vector<std::string> rows;
  for (const Row& row : plan_of(line).rows) {
    rows.push_back(trim_end(fmt::format("{} {} {}", row.spec.varied_group, row.spec.size_bytes,
                                        spell_varied(record_of(row.spec)))));
  }
  return join(rows, " | ");
}

TEST(Vary, AnOptionGoesByItsLetterOrNameAndTakesAListOrARange) {
  const std::string expected = "0 8 outstanding=1 | 0 8 outstanding=2 | 0 8 outstanding=4";
  for (const char* text : {"O=1:4", "-O=1,2,4", "outstanding=1:2,2:4", "--outstanding=1;2;4"}) {
    EXPECT_EQ(rows_of(fmt::format("-t put_bw --vary={}", text)), expected) << text;
  }
  EXPECT_EQ(plan_of("-t put_bw --vary O=1:256:16").rows.at(2).spec.outstanding, 256U);
  EXPECT_EQ(plan_of("-t put_bw -a cuda --vary T=32:2;64:4").rows.at(1).spec.blocks, 4U);
  EXPECT_EQ(plan_of("--vary t=put_bw,get_bw").rows.at(1).spec.name, "get_bw");
}

TEST(Vary, CombinationsOfOneSizeFollowEachOther) {
  EXPECT_EQ(rows_of("-t put_bw --sizes 8,64 --vary O=2,4 --vary bidir=off,ON"),
            "0 8 bidir=off, outstanding=2 | 0 8 bidir=on, outstanding=2 | "
            "0 8 bidir=off, outstanding=4 | 0 8 bidir=on, outstanding=4 | "
            "1 64 bidir=off, outstanding=2 | 1 64 bidir=on, outstanding=2 | "
            "1 64 bidir=off, outstanding=4 | 1 64 bidir=on, outstanding=4");
}

TEST(Vary, ItOverridesABatchLineAndLeavesARowThatItIsNotForAlone) {
  const Scratch scratch;
  const std::string batch =
      " -b " + scratch.write("rows", "a -t put_lat\nb -t put_bw -O 9 --bidir\n");
  EXPECT_EQ(rows_of("--vary O=1,4" + batch), "0 8 | 1 8 outstanding=1 | 1 8 outstanding=4");
  const cli::Plan plan = plan_of("--vary bidir=off,on" + batch);
  ASSERT_EQ(plan.rows.size(), 3U);
  EXPECT_FALSE(plan.rows[1].spec.bidir);
  EXPECT_TRUE(plan.rows[2].spec.bidir);
}

TEST(Vary, ValuesThatComeToTheSameRowGiveOne) {
  EXPECT_EQ(rows_of("-t put_bw --vary O=1,4 --vary F=1,16"),
            "0 8 fc-window=1, outstanding=1 | 0 8 fc-window=1, outstanding=4 | "
            "0 8 fc-window=4, outstanding=4");
}

TEST(Vary, AMistakeIsNamed) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"O", "write it as NAME=VALUES"},
           {"O=1,,2", "empty entry"},
           {"O=8:1", "MIN is larger than MAX"},
           {"O=1,5000", "--vary O=1,5000: --outstanding 5000: must be from"},
           {"O=1,2 --vary outstanding=4", "varied twice"},
           {"outstandng=1,2", "the nearest is outstanding"},
           {"n=1,2 --vary duration=1,2", "contradict each other"},
           {"bidir=yes,no", "off"},
           {"repeat=1,2", "for the whole run"},
           {"sizes=8,64", "a sweep already"},
           {"fence=off,on", "has no effect: it is for ping-pongs"},
           {"LD_PRELOAD=a,b", "no variable that --vary can give"},
           {"OMPI_MCA_btl=a,b", "starts only once in a job"},
           {"NCCL_ALGO=Ring,Tree", "no row has a transport that reads it"},
           {"NCCL_IB_TIMEOT=9", "the nearest is NCCL_IB_TIMEOUT"},
           {"n=1:1g --vary w=1:1g --vary s=1:1g --vary F=1:1g --vary O=1:4k",
            "at most 1000000 rows"}}) {
    EXPECT_THAT(usage_error_of("-t put_bw --vary " + text), HasSubstr(message)) << text;
  }
}

TEST(Vary, UcxSaysWhichVariablesItKnows) {
#if !HAVE_UCX
  GTEST_SKIP() << "built without UCX";
#endif
  // Of UCP, of a transport, one that a transport inherits, and an older name.
  for (const char* name :
       {"UCX_RNDV_THRESH", "UCX_TCP_TX_SEG_SIZE", "UCX_MM_FIFO_SIZE", "UCX_MAX_RNDV_LANES"}) {
    const cli::Plan plan = plan_of(fmt::format("-t tag_bw --vary {}=2,4", name));
    EXPECT_EQ(plan.rows.at(1).spec.variables, (Variables{{name, "4"}}));
    EXPECT_EQ(record_of(plan.rows.at(1).spec).options, (Variables{{name, "4"}}));
  }
  EXPECT_EQ(rows_of("-t tag_bw --vary UCX_NET_DEVICES=mlx5_0:1,mlx5_1:1"),
            "0 8 UCX_NET_DEVICES=mlx5_0:1 | 0 8 UCX_NET_DEVICES=mlx5_1:1");
  EXPECT_THAT(usage_error_of("-t tag_bw --vary UCX_RNDV_TRESH=1,2"),
              HasSubstr("nearest is UCX_RNDV_THRESH"));
  EXPECT_THAT(usage_error_of("-t put_bw --transport lsa --vary UCX_TLS=sm,tcp"),
              HasSubstr("no effect"));
  EXPECT_THAT(usage_error_of("-t tag_bw --transport mpi --vary UCX_TLS=sm,tcp"), HasSubstr("--ab"));
}

TEST(Vary, AServerTakesNoVariableThatNamesAFileOrAModule) {
  const Inventory inventory = app::builtin_registry().inventory;
  for (const char* name : {"UCX_RNDV_THRESH", "UCX_TLS", "UCX_IB_NUM_PATHS", "NCCL_ALGO"}) {
    EXPECT_TRUE(inventory.server_takes(name)) << name;
  }
  for (const char* name :
       {"LD_PRELOAD", "UCX_LOG_FILE", "UCX_MODULE_DIR", "UCX_MODULES", "UCX_POSIX_DIR",
        "UCX_GDB_COMMAND", "UCX_HANDLE_ERRORS", "UCX_PROTO_INFO_DIR", "NCCL_NET_PLUGIN"}) {
    EXPECT_FALSE(inventory.server_takes(name)) << name;
  }
}

}  // namespace
}  // namespace perftest::test
