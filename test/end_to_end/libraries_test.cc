// The transports that need a launcher: MPI and OpenSHMEM.
#include <sched.h>

#include <set>

#include "end_to_end/common.h"
#include "host/memory.h"
#include "support/rows.h"

namespace perftest::test {
namespace {

class Library : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!(is_mpi() ? kHaveMpi : kHaveShmem)) GTEST_SKIP() << "built without " << GetParam();
  }

  static bool is_mpi() { return GetParam() == "mpi"; }

  // Every test of those commands, with every line of `variants`.
  void expect_all_ok(Commands commands, const std::string& variants) const {
    std::string tests;
    for (const std::string& name : test_names(commands)) tests += "-t " + name + "\n";
    const json rows = results_of(mpirun(
        2, fmt::format("--transport {} -n 50 -w 3 -b {} -b {}", GetParam(),
                       scratch_.write("tests", tests), scratch_.write("variants", variants))));
    EXPECT_FALSE(rows.empty());
    for (const json& row : rows) {
      if (!is_mpi() && row["test"] == "cswap" && row["size"] == 4 && row["status"] == "skipped")
        continue;
      ASSERT_EQ(row["status"], "ok") << row;
      EXPECT_EQ(row["transport"], GetParam());
      EXPECT_EQ(row["iterations"], 50);
      EXPECT_NE(row["verified"], "off");
    }
  }

  Scratch scratch_;
};

INSTANTIATE_TEST_SUITE_P(Launched, Library, testing::Values("mpi", "shmem"),
                         [](const auto& each) { return each.param; });

TEST_P(Library, MessagesArriveIntact) {
  expect_all_ok(is_mpi() ? kCopies | kTagged : kCopies,
                "-s 1\n-s 100003 -O 7 -F 3\n-s 77,4K --verify all\n-s 999 --bidir");
}

TEST_P(Library, AFullWindowKeepsItsMessagesApart) {
  expect_all_ok(is_mpi() ? kCopies | kTagged : kCopies,
                "-s 8 -O 4\n-s 70000 -O 4\n-s 8 -O 4 --working-set 1K\n"
                "-s 8 -O 8 -F 8 --working-set 1K\n-s 8 -O 8 -F 4 --working-set 1K\n"
                "-s 8 -O 4 --every 100ms\n-s 8 -O 4 --rate 10000/s");
}

TEST_P(Library, AtomicsLeaveTheRightValue) {
  expect_all_ok(kAtomics, "-s 4\n-s 8\n-s 8 -O 5 -F 2");
}

TEST_P(Library, SeveralSendersShareIt) {
  expect_all_ok(is_mpi() ? kOneSided | kTagged : kOneSided, "-T 2");
}

TEST_P(Library, WithoutALauncherItSaysWhichToUse) {
  for (const char* mode : {"", "--pair "}) {
    const Finished finished = perftest(mode + ("-t put_lat --transport " + GetParam()));
    EXPECT_EQ(finished.code, 1);
    EXPECT_THAT(finished.err, HasSubstr(is_mpi() ? "mpirun -np 2" : "oshrun -np 2"));
  }
}

TEST_P(Library, HelloShowsWhatEachRankRead) {
  const json values = results_of(mpirun(3, "-t hello --transport " + GetParam()))[0]["values"];
  ASSERT_EQ(values.size(), 3U);
  for (const json& each : values) EXPECT_EQ(each["from"], (each["rank"].get<int>() + 1) % 3);
}

TEST_P(Library, OneBatchMixesTransports) {
  const std::string batch =
      fmt::format("--transport {0}\n--transport lsa\n--transport {0}", GetParam());
  const json rows = results_of(mpirun(2, "-t put_bw -n 9 -b " + scratch_.write("mix", batch)));
  EXPECT_EQ(rows.at(1)["transport"], "lsa");
  EXPECT_EQ(rows.at(2)["status"], "ok");
}

// The first row leaves rank 0 with other tags than the rest.
TEST(Mpi, RanksThatHaveRunDifferentRowsStillMatchTheirMessages) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const Scratch scratch;
  const std::string batch =
      scratch.write("rows", "-t tag_lat -l\n-t tag_bw --all-pairs --verify all");
  const json rows = results_of(mpirun(3, "--transport mpi -n 20 -w 2 -b " + batch));
  EXPECT_EQ(rows.size(), 1U + 6);
  for (const json& row : rows) EXPECT_EQ(row["status"], "ok") << row;
}

TEST(Mpi, AFailedRowLeavesNoMessageForLaterReceivesToWalkPast) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const Scratch scratch;
  const std::string batch =
      scratch.write("rows", "-t tag_bw -s 777 -w 0 -n 5000 --verify all\n-t tag_lat -n 20");
  const Finished finished =
      Process("mpirun -np 2 env LD_PRELOAD=" PERFTEST_BUILD_DIR
              "/test/spoiler.so \"$PERFTEST\" --transport mpi --format json -b " +
              batch)
          .finish();
  const json rows = json::parse(finished.out)["results"];
  EXPECT_THAT(reason_of(rows.at(0)), HasSubstr("wrong data from sender 0"));
  EXPECT_EQ(rows.at(1)["status"], "ok");
  EXPECT_THAT(finished.err, testing::AllOf(HasSubstr("the queue is empty"),
                                           testing::Not(HasSubstr("a message is waiting"))));
}

TEST(Mpi, PairsOnOneHostMakeTheirWindowsWithoutColliding) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const json rows =
      results_of(mpirun(4, "--multi-pair -t put_bw --transport mpi -n 5 -w 0 --sizes 8:1M"));
  EXPECT_EQ(rows.size(), 18U);
  for (const json& row : rows) EXPECT_EQ(row["status"], "ok") << row;
}

// The start of a command that holds Open MPI and its OpenSHMEM to UCX over TCP.
constexpr const char* kOpenMpiOverUcxTcp =
    "env UCX_TLS=tcp OMPI_MCA_pml=ucx OMPI_MCA_osc=ucx OMPI_MCA_pml_ucx_tls=any "
    "OMPI_MCA_pml_ucx_devices=any ";

bool open_mpi_has_ucx() {
  return kHaveMpi && Process("ompi_info").finish().out.find("MCA osc: ucx") != std::string::npos;
}

// MPI_Iprobe serves one-sided operations once in so many calls, and a rank that waited with it
// would add the time of those calls to the latency. With this many, it would wait for minutes.
TEST_P(Library, AWaitingRankServesItsPeerOnEveryPoll) {
  if (!open_mpi_has_ucx()) GTEST_SKIP() << "this MPI has no osc ucx";
  const json rows = results_of(fmt::format(
      "{} OMPI_MCA_opal_common_ucx_progress_iterations=2000000000 {}", kOpenMpiOverUcxTcp,
      mpirun(2, fmt::format("-t {} --transport {} -n 100", is_mpi() ? "get_lat" : "put_lat",
                            GetParam()))));
  EXPECT_EQ(rows.at(0)["verified"], "last");
}

TEST(Mpi, RanksOnOneHostNameADeviceOnlyIfSharedMemoryIsRuledOut) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const std::string job = mpirun(2, "-t tag_bw --transport mpi -s 1M -n 8");
  EXPECT_FALSE(results_of(job).at(0).contains("devices"));
  const json over_tcp = results_of("env OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,self " + job).at(0);
  EXPECT_EQ(over_tcp["path"], "lo (100%), send and receive");
}

// Ranks that blocked in MPI_Wait would take a time slice for each message, and so several minutes.
TEST(Mpi, APingPongOnOneCpuDoesNotBlock) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const json rows =
      results_of(fmt::format("mpirun --bind-to none -np 2 taskset -c {} \"$PERFTEST\" -t tag_lat "
                             "--transport mpi -n 100000",
                             ::sched_getcpu()));
  EXPECT_THAT(rows.at(0)["notes"], testing::Contains("oversubscribed"));
}

TEST(Mpi, OnlyAWindowInSharedMemoryIsCacheResident) {
  if (!open_mpi_has_ucx()) GTEST_SKIP() << "this MPI has no osc ucx";
  const std::string run = mpirun(2, "-t get_bw --transport mpi -s 4K -n 20");
  const auto is_noted = testing::Contains("cache_resident");
  EXPECT_THAT(results_of(run).at(0)["notes"], is_noted);
  EXPECT_THAT(results_of(kOpenMpiOverUcxTcp + run).at(0)["notes"], testing::Not(is_noted));
}

TEST(Mpi, EachPutOfPutFlushLatWaitsForItsOwnFlush) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const json rows = results_of("mpirun -np 2 env LD_PRELOAD=" PERFTEST_BUILD_DIR
                               "/test/delayer.so DELAY_RANK=0 DELAY_HOW=reply \"$PERFTEST\" "
                               "-t put_flush_lat --transport mpi -n 50 -w 3");
  EXPECT_EQ(rows.at(0).at("latency_us").at("samples"), 50);
  // The delay is 2 ms, and the two clocks may differ a little.
  EXPECT_GT(rows.at(0).at("latency_us").at("min"), 1900);
}

TEST(Mpi, CompareAndSwapTakesTheWindowThatTheUserChose) {
  if (!open_mpi_has_ucx()) GTEST_SKIP() << "this MPI has no osc ucx";
  const json row = results_of(kOpenMpiOverUcxTcp + mpirun(2, "-t cswap --transport mpi -n 20"))[0];
  EXPECT_EQ(row["verified"], "last");
  EXPECT_THAT(row["path"].get<std::string>(), testing::Not(HasSubstr("shared")));
}

// WindowPort tests seven requests in one call, so the windows are shorter than seven, as long, and
// longer. Without `osc sm` and `osc rdma`, Open MPI completes a request only when the target
// answers.
TEST(Mpi, AWindowOfPutsOrGetsSlidesWhateverItsLength) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const Scratch scratch;
  const std::string job = mpirun(
      2, fmt::format("--transport mpi -n 1003 -w 5 -b {} -b {} -b {}",
                     scratch.write("tests", "-t put_bw\n-t get_bw"),
                     scratch.write("windows", "-O 2\n-O 7\n-O 8\n-O 23\n-O 23 -F 2"),
                     scratch.write("data", "-s 8\n-s 5000 --working-set 1M\n-s 9 --verify all")));
  for (const char* settings : {"", "env OMPI_MCA_osc=^sm,rdma "}) {
    const json rows = results_of(settings + job);
    EXPECT_EQ(rows.size(), 2U * 5 * 3);
    for (const json& row : rows) {
      ASSERT_EQ(row["status"], "ok") << settings << row;
      EXPECT_EQ(row["iterations"], 1003);
      EXPECT_NE(row["verified"], "off");
    }
  }
}

TEST(Mpi, MessagesOver2GiBArriveWhole) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  if (host::available_memory_bytes() < 8 * kGiB) GTEST_SKIP() << "less than 8 GiB of memory";
  const Scratch scratch;
  const std::uint64_t bytes = 2 * kGiB + 1;
  const std::string arguments = fmt::format("--transport mpi -s {} -n 1 -w 0 -b {}", bytes,
                                            scratch.write("large", "-t tag_bw\n-t put_bw"));
  for (const json& row : results_of(mpirun(2, arguments))) {
    EXPECT_EQ(row["verified"], "last") << row;
    EXPECT_EQ(row["bytes"], bytes);
  }
}

TEST(Shmem, ItsSuiteRunsAll16ModesFromOneByte) {
  if (!kHaveShmem) GTEST_SKIP() << "built without OpenSHMEM";
  const Scratch scratch;
  const json rows = results_of("oshrun -np 2 \"$PERFTEST\" --suite shmem -b " +
                               scratch.write("sizes", "--sizes 1,4,4099 -n 20"));
  std::set<std::string> seen;
  for (const json& row : rows) {
    EXPECT_EQ(row["verified"], "last") << row;
    if (row["test"] != "put_lat") continue;
    seen.insert(fmt::format("{} {} {} {} {}", row["size"].get<int>(), row.contains("wait_until"),
                            row.contains("fence"), row.contains("global"),
                            row.contains("quiet_each")));
  }
  EXPECT_EQ(seen.size(), 3U * 16);
}

TEST(Shmem, TheHeapIsSizedForTheRunOrTheSettingIsNamed) {
  if (!kHaveShmem) GTEST_SKIP() << "built without OpenSHMEM";
  const std::string run = mpirun(2, "-t put_bw --transport shmem -s 300M -n 1 -w 0");
  EXPECT_EQ(results_of(run)[0]["status"], "ok");
  EXPECT_THAT(reason_of(results_of("env SHMEM_SYMMETRIC_HEAP_SIZE=32M " + run, 1)[0]),
              HasSubstr("raise SHMEM_SYMMETRIC_HEAP_SIZE to "));
}

}  // namespace
}  // namespace perftest::test
