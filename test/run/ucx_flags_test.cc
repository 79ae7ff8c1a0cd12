// ucx_perftest's flags over the real UCX: each changes how the bytes go, and they still arrive.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/rows.h"
#include "support/two_ranks.h"

namespace perftest::test {
namespace {

using testing::HasSubstr;

class UcxFlags : public testing::Test {
 protected:
  void SetUp() override {
    const std::string& absent = find_named(registry_.inventory.transports, "ucp")->absent;
    if (!absent.empty()) GTEST_SKIP() << absent;
  }

  void expect_verified(std::initializer_list<std::string> tests,
                       std::initializer_list<std::string> settings) {
    for (const std::string& test : tests) {
      for (const std::string& options : settings) {
        const std::string line = fmt::format("-t {} -n 150 -w 2 {}", test, options);
        EXPECT_THAT(plan_of(line).warnings, testing::IsEmpty()) << line;
        for (const Record& result : run_rows(line, registry_).leader) {
          EXPECT_EQ(result.status, RowStatus::ok) << line << ": " << result.reason;
        }
      }
    }
  }

  std::string refusal(const std::string& line) {
    const Record result = run_row("-n 5 -w 0 " + line, registry_);
    EXPECT_EQ(result.status, RowStatus::skipped) << line;
    return result.reason;
  }

  device::Registry registry_ = app::builtin_registry();
};

TEST_F(UcxFlags, ListsAreGatheredAndScatteredWithTheirGaps) {
  expect_verified({"tag_lat", "tag_bw", "am_bw", "stream_lat"},
                  {"-D iov -s 3,1000,64", "-D iov,iov -s 5,999 -i 1003 --verify all",
                   "-D contig,iov -s 20001:3 -i 32K"});
}

TEST_F(UcxFlags, TagsMatchByWildcardAndAfterAProbe) {
  expect_verified({"tag_lat", "tag_bw", "tag_sync_lat", "tag_sync_bw"},
                  {"-C --sizes 0,9,70000", "-U --sizes 0,9,70000"});
  expect_verified({"tag_bw"}, {"-C -U --bidir -s 70000"});
}

TEST_F(UcxFlags, AByteStreamIsReadInUcpsOwnBuffers) {
  expect_verified(
      {"stream_lat", "stream_bw"},
      {"-r recv_data --sizes 1,70000", "-r recv_data --sizes 5,70000 --verify all --disable-p2p"});
}

TEST_F(UcxFlags, ActiveMessagesTakeHeadersAndCopies) {
  expect_verified({"ucp_am_lat", "ucp_am_bw"}, {"-H 40 --sizes 0,100,300000", "-y -s 100"});
  EXPECT_THAT(refusal("-t ucp_am_lat -H 1M"), HasSubstr("a header has at most"));
}

TEST_F(UcxFlags, WorkersSleepShareAndHandleErrors) {
  expect_verified({"tag_lat", "am_bw"},
                  {"-I -E sleep", "-e", "-z -B -s 100K", "-M single", "-M multi -T 2"});
  expect_verified({"ucp_put_bw", "ucp_get"}, {"-o -z"});
  EXPECT_THAT(refusal("-t put_bw -o --disable-p2p"), HasSubstr("leave -o out"));
}

TEST_F(UcxFlags, ThePathIsTcpWhereErrorHandlingRulesSharedMemoryOut) {
  const Record result = run_row("-t put_bw -e -n 5");
  EXPECT_THAT(result.path, testing::HasSubstr("tcp/lo"));
  EXPECT_FALSE(result.has_note(Note::cache_resident));
}

TEST_F(UcxFlags, AsyncSignalsAreRefusedByName) {
  EXPECT_THAT(run_row("-t am_lat -x posix -A signal").reason, testing::HasSubstr("-A signal"));
  EXPECT_EQ(run_row("-t am_lat -x posix -A thread -n 5").status, RowStatus::ok);
}

TEST_F(UcxFlags, UctRunsEachLayoutOrSaysWhichLimitIsInTheWay) {
  expect_verified(
      {"am_lat", "am_bw"},
      {"-x posix -D short -s 64", "-x sysv -D shortiov -s 5,30 -i 40",
       "-x posix -D bcopy -y --sizes 0,8000",
       "-x tcp -d lo -D zcopy -H 16 -s 100,30000 --verify all", "-x tcp -d lo -A thread_mutex"});
  expect_verified({"am_bw"}, {"-x posix -W 1", "-x posix -W 5 -O 16 --bidir"});
  expect_verified({"put_lat", "put_bw"}, {"-x posix -d memory -D bcopy -s 5000",
                                          "-x tcp -d lo -D zcopy -s 100,3000 -i 4K"});
  EXPECT_THAT(refusal("-t am_lat -x posix -D short -s 5000"), HasSubstr("-D short takes at most"));
  EXPECT_THAT(refusal("-t put_bw -x posix -D zcopy"), HasSubstr("not supported"));
  EXPECT_THAT(refusal("-t fadd -x tcp -d lo"), HasSubstr("no such atomic"));
  EXPECT_THAT(refusal("-t put_bw -x no_such"), HasSubstr("posix/memory"));
}

}  // namespace
}  // namespace perftest::test
