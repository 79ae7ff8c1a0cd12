// The collectives over MPI and OpenSHMEM, with ranks that misbehave.
#include <sched.h>

#include "end_to_end/common.h"

namespace perftest::test {
namespace {

class Collectives : public testing::Test {
 protected:
  void SetUp() override {
    if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  }

  json product(int ranks, const std::string& transport, const std::string& tests,
               const std::string& variants) const {
    return results_of(mpirun(
        ranks, fmt::format("--transport {} -n 23 -w 1 -s 1000 -b {} -b {}", transport,
                           scratch_.write("tests", tests), scratch_.write("variants", variants))));
  }

  static void expect_all_checked(const json& rows) {
    EXPECT_FALSE(rows.empty());
    for (const json& row : rows) {
      ASSERT_EQ(row["status"], "ok") << row;
      EXPECT_EQ(row["verified"] == "off", row["test"] == "barrier") << row;
      EXPECT_EQ(row.contains("busbw_bytes_per_s"), row["test"] != "barrier") << row;
      EXPECT_EQ(row["per_rank"].size(), row["ranks"].size());
    }
  }

  // With test/support/delayer acting in that rank.
  static std::string with_delayer(int ranks, int rank, const std::string& how,
                                  const std::string& options) {
    return fmt::format("mpirun --bind-to none -np {} env LD_PRELOAD=" PERFTEST_BUILD_DIR
                       "/test/delayer.so DELAY_RANK={} DELAY_HOW={} \"$PERFTEST\" -t allreduce {}",
                       ranks, rank, how, options);
  }

  // Among ranks on one CPU only sleep counts, so other programs cannot make a straggler.
  static std::string on_one_cpu(const std::string& command) {
    return fmt::format("taskset -c {} env OMPI_MCA_mpi_yield_when_idle=1 {}", ::sched_getcpu(),
                       command);
  }

  Scratch scratch_;
};

constexpr const char* kAllCollectives =
    "-t allreduce\n-t reduce\n-t broadcast\n-t allgather\n-t allgather --with-counts\n"
    "-t reduce_scatter\n-t alltoall\n-t sendrecv\n-t barrier\n";

TEST_F(Collectives, EachIsRightOverMpiInEveryModeAndOnAnyNumberOfRanks) {
  const std::string modes =
      "-s 4\n--in-place --root 2\n--pipelined --verify all --root 1 -s 70000\n"
      "--pipelined --in-place --type i16\n";
  expect_all_checked(product(3, "mpi", kAllCollectives, modes));
  expect_all_checked(product(1, "mpi", kAllCollectives, "--verify all\n--in-place"));
}

TEST_F(Collectives, EveryOperationIsRightInEveryTypeThatMpiHas) {
  std::string types;
  for (const char* type : {"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"}) {
    types += fmt::format("-t allreduce -n 2 --type {}\n", type);
  }
  expect_all_checked(product(3, "mpi", types, "--op sum\n--op prod\n--op min\n--op max"));

  const json halves = product(2, "mpi", "-t allgather\n-t allreduce", "--type half");
  EXPECT_EQ(halves.at(0)["type"], "f16");
  EXPECT_EQ(halves.at(0)["status"], "ok");
  EXPECT_THAT(reason_of(halves.at(1)), testing::AnyOf("", HasSubstr("this MPI has no sum of f16")));
}

TEST_F(Collectives, OpenShmemRunsThoseThatItHasAndNamesWhatItLacks) {
  if (!kHaveShmem) GTEST_SKIP() << "built without OpenSHMEM";
  expect_all_checked(
      product(3, "shmem",
              "-t allreduce\n-t allreduce --in-place --type i16 --op max\n-t broadcast --root 2\n"
              "-t allgather\n-t alltoall\n-t barrier",
              "-s 4\n--pipelined --verify all\n--global -s 70000"));
  const json rows = product(2, "shmem",
                            "-t allgather -s 20M -n 1\n-t reduce\n-t allreduce --type u8\n"
                            "-t alltoall -s 6\n-t allgather --in-place",
                            "-w 0");
  EXPECT_EQ(rows.at(0)["status"], "ok") << rows.at(0);
  EXPECT_THAT(reason_of(rows.at(1)), HasSubstr("it has no reduce; try --transport mpi"));
  EXPECT_THAT(reason_of(rows.at(2)), HasSubstr("reduces only i16"));
  EXPECT_THAT(reason_of(rows.at(3)), HasSubstr("whole words of 4 bytes"));
  EXPECT_THAT(reason_of(rows.at(4)), HasSubstr("no allgather in place"));
}

TEST_F(Collectives, CountsPastAnIntAreRefusedByName) {
  const json rows =
      product(2, "mpi", "-t barrier\n-t broadcast -s 2G\n-t reduce_scatter -s 4G", "-n 1");
  for (const json& row : {rows.at(1), rows.at(2)}) {
    EXPECT_THAT(reason_of(row),
                HasSubstr("MPI's counts end at 2147483647, and this row has 2147483648 elements"));
  }
}

TEST_F(Collectives, TheSuiteRunsWithLimitsATableAndAPage) {
  const Finished finished =
      Process(mpirun(2, "--suite collectives -n 2 -w 1 --min-busbw 1000TB/s --report " +
                            scratch_.path("page.html")))
          .finish();
  EXPECT_EQ(finished.code, 3) << finished.err;
  EXPECT_THAT(finished.out, testing::ContainsRegex("lat mean +algbw +busbw"));
  EXPECT_THAT(finished.out, testing::Not(testing::ContainsRegex("skipped|failed")));
  EXPECT_THAT(finished.err, HasSubstr("is below --min-busbw"));
  EXPECT_THAT(read_file(scratch_.path("page.html")), HasSubstr("bus bandwidth, f32"));
}

TEST_F(Collectives, WithoutALauncherTheySayWhatTheyNeed) {
  const Finished finished = perftest("--ranks 2 -t allreduce");
  EXPECT_EQ(finished.code, 1);
  EXPECT_THAT(finished.err, HasSubstr("mpirun -np"));
  EXPECT_THAT(perftest("-t allreduce --disable-p2p").err, HasSubstr("name one with --transport"));
}

TEST_F(Collectives, AWrongByteNamesItsRankAndOffsetAndTheNextRowRuns) {
  const std::string rows = scratch_.write("rows", "--verify last\n--verify all\n-t allgather");
  const json results = results_of(with_delayer(3, 1, "spoil", "-n 9 -b " + rows), 1);
  for (const json& row : {results.at(0), results.at(1)}) {
    EXPECT_THAT(reason_of(row), HasSubstr("wrong data at offset 5 of rank 1's result"));
  }
  EXPECT_EQ(results.at(2)["status"], "ok");
}

TEST_F(Collectives, ARankThatSleepsInItsCallIsTheStragglerAndAnEvenRunHasNone) {
  if (read_file("/proc/thread-self/schedstat").empty())
    GTEST_SKIP() << "the kernel has no schedstat";
  const auto row_with = [](const std::string& how) {
    return results_of(on_one_cpu(with_delayer(3, 1, how, "-n 60 -w 4"))).at(0);
  };
  for (const char* how : {"sleep", "after"}) {
    const json row = row_with(how);
    ASSERT_TRUE(row.contains("straggler")) << row;
    EXPECT_EQ(row["straggler"]["rank"], 1);
    EXPECT_EQ(row["straggler"]["host"], row["hosts"][1]);
  }
  EXPECT_FALSE(row_with("nothing").contains("straggler"));
}

TEST_F(Collectives, ARankThatComesLateIsTheStraggler) {
  const json row = results_of(with_delayer(2, 1, "late", "-n 6 -w 4")).at(0);
  if (row["notes"].dump().find("oversubscribed") != std::string::npos) GTEST_SKIP() << "one CPU";
  ASSERT_TRUE(row.contains("straggler")) << row;
  EXPECT_EQ(row["straggler"]["rank"], 1);
}

TEST_F(Collectives, ARankThatStopsOrDiesInACallIsNamed) {
  for (const auto& [how, end] :
       {std::pair{"stop", "killed, having been silent"}, {"die", "ended by signal 9"}}) {
    const std::string file = scratch_.path(how);
    const Finished finished =
        Process(with_delayer(3, 2, how, "-n 0 --timeout 2 --save " + file)).finish();
    EXPECT_NE(finished.code, 0);
    const json row = json::parse(read_file(file)).at("results").at(0);
    EXPECT_EQ(row["status"], "failed") << row;
    EXPECT_THAT(reason_of(row), testing::ContainsRegex(std::string("rank 2 on [^ ]+ was ") + end));
  }
}

TEST_F(Collectives, TheReleasesAllgatherPairsWithEitherFormAndPrefersItsOwn) {
  const std::string released = PERFTEST_SOURCE_DIR "/test/data/golden/survey-csv.json";
  const auto partner_among = [&](const std::string& forms) {
    const std::string file = scratch_.path("now.json");
    const std::string rows = scratch_.write("forms", forms);
    Process(mpirun(2, fmt::format("-t allgather -s 64 -n 5 -b {} --save {}", rows, file))).finish();
    const Finished compared =
        perftest(fmt::format("--format json --compare {} {}", released, file));
    const json comparison = json::parse(compared.out);
    for (const json& row : comparison.at("rows")) {
      if (!row.contains("old") || !row.contains("new")) continue;
      EXPECT_THAT(row.dump(), HasSubstr("old: measured as --with-counts now does"));
      return row.dump().find("path was") == std::string::npos ? "with counts" : "plain";
    }
    return "none";
  };
  EXPECT_STREQ(partner_among("-w 1"), "plain");
  EXPECT_STREQ(partner_among("-w 1\n--with-counts"), "with counts");
}

// With one element or five, some ranks' parts of the ring are empty or shorter than the others.
TEST(RingAllreduce, IsVerifiedOnAnyNumberOfRanks) {
  if (!kHaveUcx) GTEST_SKIP() << "built without UCX";
  for (const char* ranks : {"1", "2", "3 --in-place", "4"}) {
    const json rows =
        results_of(fmt::format("\"$PERFTEST\" --ranks {} -t allreduce --transport ucp --sizes "
                               "4,20,100004 --verify all -n 3 -w 1",
                               ranks));
    ASSERT_EQ(rows.size(), 3U);
    for (const json& row : rows) EXPECT_EQ(row["verified"], "all") << row;
  }
  EXPECT_THAT(perftest("--pair -t allreduce --transport ucp --op max").err,
              HasSubstr("only sums of f32"));
}

}  // namespace
}  // namespace perftest::test
