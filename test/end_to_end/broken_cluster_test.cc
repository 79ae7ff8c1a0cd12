// Four nodes whose network has a fault, which must cost only its own rows.
#include <set>

#include "end_to_end/common.h"

namespace perftest::test {
namespace {

class BrokenCluster : public testing::Test {
 protected:
  using Pairs = std::set<std::pair<int, int>>;

  void SetUp() override {
    if (!kHaveUcx || !kHaveMpi) GTEST_SKIP() << "built without UCX or MPI";
    if (Process(kScript + " --probe").finish().code == kNoNamespaces) {
      GTEST_SKIP() << "network namespaces with veth and routing rules cannot be made here";
    }
  }

  // The saved results, since a launcher may mix its own words into standard output.
  json run(const std::string& fault, const std::string& arguments, int code) {
    finished_ = Process(fmt::format("env SAVED={0} {1} {2} --save {0} -n 50 -w 5 --timeout 3s {3}",
                                    scratch_.path("saved"), fault, kScript, arguments))
                    .finish();
    EXPECT_EQ(finished_.code, code) << finished_.err;
    const std::string saved = read_file(scratch_.path("saved"));
    EXPECT_EQ(schema_faults(saved), "");
    return json::parse(saved).at("results");
  }

  // Checks that each of the 12 pairs is there, and is either verified or failed.
  static Pairs failed_among(const json& rows) {
    EXPECT_EQ(rows.size(), 12U);
    Pairs failed;
    for (const json& row : rows) {
      if (row["status"] == "failed") {
        failed.emplace(row["ranks"][0], row["ranks"][1]);
      } else {
        EXPECT_EQ(row["verified"], "last") << row;
      }
    }
    return failed;
  }

  static void expect_only_rank_2_lost(const json& rows) {
    EXPECT_EQ(failed_among(rows), (Pairs{{0, 2}, {1, 2}, {3, 2}, {2, 0}, {2, 1}, {2, 3}}));
    for (const json& row : rows) {
      if (row["status"] != "failed") continue;
      EXPECT_THAT(reason_of(row), HasSubstr("lost the peer, rank 2 on node2"));
    }
  }

  static constexpr int kNoNamespaces = 77;
  static inline const std::string kScript = PERFTEST_SOURCE_DIR "/test/broken_cluster.sh";

  Scratch scratch_;
  Finished finished_;
};

TEST_F(BrokenCluster, ADeadLinkFailsOnlyItsOwnTwoResults) {
  const json rows = run("DEAD_LINKS=1-2", "--all-pairs -t put_bw", 1);
  EXPECT_EQ(failed_among(rows), (Pairs{{1, 2}, {2, 1}}));
  EXPECT_THAT(reason_of(rows.at(4)), HasSubstr("rank 1 on node1 and rank 2 on node2"));
  EXPECT_EQ(rows.at(4)["hosts"], json({"node1", "node2"}));
}

TEST_F(BrokenCluster, SoItDoesWhereMpiSwapsTheAddressesAndMovesTheData) {
  EXPECT_EQ(
      failed_among(run(fmt::format("DEAD_LINKS=1-2 RANK_ENVIRONMENT='{}'", interposing("no_pmix")),
                       "--all-pairs -t tag_bw --transport mpi", 1)),
      (Pairs{{1, 2}, {2, 1}}));
}

TEST_F(BrokenCluster, SoItDoesForMpisWindows) {
  EXPECT_EQ(failed_among(run("DEAD_LINKS=1-2 OMPI_MCA_osc=pt2pt",
                             "--all-pairs -t put_bw --transport mpi", 1)),
            (Pairs{{1, 2}, {2, 1}}));
}

TEST_F(BrokenCluster, ARankThatCannotReachRank0IsRelayedByAThird) {
  if (!kHavePmix) GTEST_SKIP() << "built without PMIx";
  EXPECT_EQ(failed_among(run("DEAD_LINKS=0-1", "--all-pairs -t tag_bw --transport mpi", 1)),
            (Pairs{{0, 1}, {1, 0}}));
}

TEST_F(BrokenCluster, ANodeThatIsCutOffFailsOnlyItsOwnPairs) {
  if (!kHavePmix) GTEST_SKIP() << "built without PMIx";
  expect_only_rank_2_lost(run("DEAD_LINKS='0-2 1-2 2-3'", "--all-pairs -t put_bw", 1));
}

TEST_F(BrokenCluster, SoDoesOneThatIsCutOffInTheMiddleOfTheRun) {
  if (!kHavePmix) GTEST_SKIP() << "built without PMIx";
  // The first row leaves time to cut the node off.
  const std::string batch =
      scratch_.write("rows", "-t put_lat --duration 3s\n--all-pairs -t put_bw");
  json rows = run("DEAD_LINKS='0-2 1-2 2-3' DIE_AFTER=node3", "-b " + batch, 1);
  EXPECT_EQ(rows.at(0)["status"], "ok");
  rows.erase(0);
  expect_only_rank_2_lost(rows);
}

TEST_F(BrokenCluster, WhereNoTcpGetsThroughMpiCarriesTheChannelAndTheRunSaysSo) {
  const std::string batch =
      scratch_.write("rows", "-t put_bw\n-t tag_lat --transport mpi\n-t allgather");
  const json rows = run("FIREWALL=yes", "--strict -b " + batch, 0);
  EXPECT_EQ(rows.size(), 3U);
  EXPECT_THAT(finished_.err, HasSubstr("the control channel goes through MPI"));
}

}  // namespace
}  // namespace perftest::test
