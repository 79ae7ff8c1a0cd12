// Scripts and batch files that were written for ucx_perftest.
#include <filesystem>

#include "core/text.h"
#include "end_to_end/common.h"

namespace perftest::test {
namespace {

using testing::ContainsRegex;
using testing::MatchesRegex;

class UcxScript : public testing::Test {
 protected:
  void SetUp() override {
    if (!kHaveUcx) GTEST_SKIP() << "built without UCX";
  }

  Scratch scratch_;
};

TEST_F(UcxScript, All26TestsRunUnderTheirNames) {
  std::string batch;
  for (const std::string_view name :
       split("am_lat put_lat add_lat get fadd swap cswap am_bw add_mr put_bw get_bw", ' ')) {
    batch += fmt::format("uct -t {} -x posix -d memory\n", name);
  }
  for (const std::string_view name :
       split("tag_lat tag_sync_lat tag_bw tag_sync_bw ucp_put_lat ucp_am_lat stream_lat ucp_put_bw "
             "ucp_am_bw ucp_get ucp_fadd ucp_swap ucp_cswap ucp_add stream_bw",
             ' ')) {
    batch += fmt::format("ucp -t {}\n", name);
  }
  const json rows =
      results_of("\"$PERFTEST\" --pair --strict -n 100 -b " + scratch_.write("all", batch));
  EXPECT_EQ(rows.size(), 26U);
  for (const json& row : rows) {
    EXPECT_EQ(row["transport"], row["name"]);
    EXPECT_EQ(row["verified"], "last") << row;
  }
}

TEST_F(UcxScript, AServerMayBeGivenTheSameFlagsAndFiles) {
  const std::string arguments =
      "-t tag_lat -n 20 -v -f -b " + scratch_.write("sizes", "a -s 1\nb -s 2");
  Server server(arguments);
  const Finished client = Process(server.client(arguments)).finish();
  EXPECT_THAT(client.out,
              MatchesRegex("sizes,iterations,[^\n]*\na,  20(,[0-9.]+){7}\nb,  20(,[0-9.]+){7}\n"));
  EXPECT_EQ(server.process.finish().code, 0);
}

TEST_F(UcxScript, InterimRowsComeOnceASecondUnlessMinusF) {
  const std::string arguments = "-l -t ucp_put_bw --duration 1.5s --format ucx";
  EXPECT_THAT(perftest(arguments).out, ContainsRegex("\n\\[thread 0\\] +[0-9]+ [^\n]*\nFinal: "));
  EXPECT_THAT(perftest(arguments + " -f").out, testing::Not(HasSubstr("[thread")));
}

TEST_F(UcxScript, ALayoutIsRefusedWhereItWouldLoseTheResult) {
  for (const char* arguments : {"-t fma_chains -f", "--pair -t tag_bw --all-pairs -v"}) {
    const Finished finished = perftest(arguments);
    EXPECT_EQ(finished.code, 2);
    EXPECT_THAT(finished.err, HasSubstr("use --format table"));
  }
}

TEST_F(UcxScript, DaemonRowsAreSkippedAndTheFlagsAloneRefused) {
  const json rows =
      results_of("\"$PERFTEST\" --pair -t ucp_put_bw -n 5 -b " +
                 scratch_.write("daemon", "offloaded -g 127.0.0.1 -G 127.0.0.1\nplain"));
  EXPECT_THAT(reason_of(rows[0]), HasSubstr("daemon"));
  EXPECT_EQ(rows[1]["status"], "ok");
  for (const std::string flag : {"-K", "-g", "-G"}) {
    const Finished finished = perftest("--pair -t tag_lat " + flag + " 127.0.0.1");
    EXPECT_EQ(finished.code, 2);
    EXPECT_THAT(finished.err, HasSubstr(flag));
  }
}

// The files of each UCX that is installed: Debian's, and the one that this build uses.
TEST_F(UcxScript, TheBatchFilesThatUcxShipsRun) {
  const std::string brief = " -b " + scratch_.write("brief", "-n 5 -w 1");
  int files = 0;
  for (const char* folder :
       {"/usr/share/doc/libucx-dev/perftest", PERFTEST_UCX_PREFIX "/share/ucx/perftest"}) {
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
      const std::string name = entry.path().filename();
      if (name == "README") continue;
      ++files;
      const bool is_uct = name == "test_types_uct";
      const bool is_large = name == "msg_pow2_large";
      const Finished finished =
          perftest(fmt::format("--pair --format json {} {} -b {}{}", is_large ? "--dry-run" : "",
                               is_uct                 ? "-x posix -d memory"
                               : name == "transports" ? "-t put_lat"
                                                      : "-t tag_bw",
                               entry.path().string(), brief));
      const json document = json::parse(finished.out);
      for (const json& row : document["results"]) {
        EXPECT_NE(row["status"], "failed") << name << row;
        if (row["status"] != "skipped") continue;
        EXPECT_THAT(reason_of(row), ContainsRegex("cuda|daemon|zcopy|rc_|dc_|ud_")) << name << row;
      }
    }
  }
  if (files == 0) GTEST_SKIP() << "no UCX's batch files are installed";
}

}  // namespace
}  // namespace perftest::test
