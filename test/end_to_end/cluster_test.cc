// What many ranks do together: the survey, all pairs, and the trace of it.
#include <map>
#include <set>

#include "end_to_end/common.h"

namespace perftest::test {
namespace {

TEST(Survey, AComputationNeedsNoPeer) {
  const json row = results_of("\"$PERFTEST\" -t fma_chains --type f64x3 -s 32K -n 3")[0];
  EXPECT_EQ(row["type"], "f64x3");
  EXPECT_EQ(row["verified"], "last");
  EXPECT_EQ(row["flop_per_s"], row["across_ranks"]["max"]);
}

TEST(Survey, TheNodeSuiteHas24ResultsOnAnyNumberOfRanks) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const Scratch scratch;
  const std::string arguments = "--suite node -b " + scratch.write("short", "-n 2 -w 1");
  for (const int ranks : {1, 3}) {
    const json rows = results_of(mpirun(ranks, arguments));
    ASSERT_EQ(rows.size(), 24U);
    for (const json& row : rows) {
      EXPECT_EQ(row["status"], ranks == 1 && row["test"] == "tag_lat" ? "skipped" : "ok") << row;
    }
    const json& saxpy = rows[2];
    EXPECT_EQ(saxpy["ranks"].size(), static_cast<std::size_t>(ranks));
    EXPECT_DOUBLE_EQ(saxpy["bandwidth_bytes_per_s"],
                     ranks * saxpy["across_ranks"]["mean"].get<double>());
  }
}

TEST(Survey, WhatCannotRunEndsEveryRankWithTheCause) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  for (const auto& [arguments, code, cause] :
       {std::tuple{"-t saxpy --type f16", 2, "--type f16"},
        {"-t saxpy -s 1024G", 1, "available; lower -s"},
        {"-t allgather -s 1024G", 1, "available; lower -s"},
        {"-t put_bw --multi-pair", 1, "even number of ranks"}}) {
    const Finished finished = Process(mpirun(3, arguments)).finish();
    EXPECT_EQ(finished.code, code) << arguments;
    EXPECT_THAT(finished.err, HasSubstr(cause));
  }
}

TEST(Cluster, AllPairsOf16RanksGetAResultEachWayAndAMatrix) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const Scratch scratch;
  const Finished finished =
      Process(mpirun(16, "--all-pairs -t put_bw --transport lsa -n 10 -w 1 --save " +
                             scratch.path("out")))
          .finish();
  EXPECT_EQ(finished.code, 0) << finished.err;
  EXPECT_THAT(finished.out, testing::ContainsRegex(" 13 +14 +15\n"));
  const std::string saved = read_file(scratch.path("out"));
  EXPECT_EQ(schema_faults(saved), "");
  std::set<json> pairs;
  const json document = json::parse(saved);
  for (const json& row : document["results"]) {
    if (row["verified"] == "last") pairs.insert(row["ranks"]);
  }
  EXPECT_EQ(pairs.size(), 16U * 15);
}

TEST(Cluster, MultiPairAndBidirMultiplyTheTotals) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const json row =
      results_of(mpirun(4, "--multi-pair --bidir -t tag_bw --transport mpi -s 100 -n 30"))[0];
  EXPECT_EQ(row["bytes"], 2 * 2 * 30 * 100);
}

TEST(Trace, HasATrackForEachRankWithEveryPhase) {
  const Scratch scratch;
  ASSERT_EQ(
      perftest("--pair -t put_bw --transport lsa -n 70 -w 3 --trace " + scratch.path("t")).code, 0);
  std::map<int, std::set<std::string>> tracks;
  const json trace = json::parse(read_file(scratch.path("t")));
  for (const json& event : trace["traceEvents"]) {
    if (event["ph"] == "X") tracks[event["pid"]].insert(event["name"].get<std::string>());
  }
  ASSERT_EQ(tracks.size(), 2U);
  for (const auto& [track, names] : tracks) {
    EXPECT_THAT(names,
                testing::IsSupersetOf({"set-up", "warm-up", "timed stretch", "verification"}));
  }
}

TEST(Trace, AProfilerGetsBalancedRanges) {
  const Finished finished = Process("env LD_PRELOAD=" PERFTEST_BUILD_DIR
                                    "/test/roctx.so \"$PERFTEST\" -t saxpy -s 4K -n 1")
                                .finish();
  EXPECT_THAT(finished.err, HasSubstr("push warm-up\n"));
  EXPECT_THAT(finished.err, testing::EndsWith("pop to 0\n"));
}

}  // namespace
}  // namespace perftest::test
