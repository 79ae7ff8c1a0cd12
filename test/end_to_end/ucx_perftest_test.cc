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
class ShippedFiles : public UcxScript,
                     public testing::WithParamInterface<std::pair<const char*, const char*>> {
 protected:
  void SetUp() override {
    UcxScript::SetUp();
    if (!std::filesystem::exists(folder())) GTEST_SKIP() << "there is no " << folder();
  }

  static std::string folder() { return GetParam().second; }

  // How many rows have that status. The others must have been skipped, for a reason like `absent`.
  int count(const std::string& arguments, const std::string& absent = "^$",
            const char* status = "ok") const {
    const Finished finished =
        Process(fmt::format("env -C {} \"$PERFTEST\" --pair --format json {} -b {}", folder(),
                            arguments, scratch_.write("brief", "-n 5 -w 1")))
            .finish();
    const json document = json::parse(finished.out);
    int found = 0;
    for (const json& row : document["results"]) {
      if (row["status"] == status) {
        ++found;
      } else {
        EXPECT_EQ(row["status"], "skipped") << row;
        EXPECT_THAT(reason_of(row), ContainsRegex(absent)) << row;
      }
    }
    EXPECT_EQ(finished.code, found > 0 ? 0 : 1) << arguments << finished.err;
    return found;
  }
};

INSTANTIATE_TEST_SUITE_P(UcxScript, ShippedFiles,
                         testing::Values(std::pair{"debian", "/usr/share/doc/libucx-dev/perftest"},
                                         std::pair{"prefix",
                                                   PERFTEST_UCX_PREFIX "/share/ucx/perftest"}),
                         [](const auto& each) { return each.param.first; });

TEST_P(ShippedFiles, RunButForRowsWhoseHardwareIsAbsent) {
  EXPECT_GE(count("-t tag_bw -b msg_pow2"), 19);
  EXPECT_EQ(count("-t tag_bw -b msg_pow2_large --dry-run", "^$", "planned"), 10);
  EXPECT_GE(count("-b test_types_ucp", "memory cuda.* is unavailable"), 14);
  EXPECT_GE(count("-x posix -d memory -b test_types_uct", "-D zcopy is not supported"), 16);
  count("-d lo -b msg_pow2 -b test_types_uct -b transports", "UCT has no|4 or 8 bytes");
  if (!std::filesystem::exists(folder() + "/test_types_ucp_rma")) return;
  EXPECT_GE(count("-b test_types_ucp_rma", "memory cuda.* is unavailable"), 3);
  EXPECT_GE(count("-b test_types_ucp_amo", "memory cuda.* is unavailable|host memory"), 4);
  EXPECT_GE(count("-b test_types_ucp_daemon"), 2);
  count("-b test_types_ucp_device_cuda", "cuda");
}

}  // namespace
}  // namespace perftest::test
