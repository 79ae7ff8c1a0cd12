// Lost peers and interrupts. The progress line on a terminal shows when the timed run is under way.
#include <csignal>
#include <filesystem>
#include <thread>

#include "end_to_end/common.h"

namespace perftest::test {
namespace {

constexpr std::string_view kUnderWay = "iterations, about";
const std::string kEndless = " -n 0 --format json ";

std::ptrdiff_t count_ok(const json& rows) {
  return std::ranges::count_if(rows, [](const json& row) { return row["status"] == "ok"; });
}

class LostPeer : public testing::TestWithParam<std::pair<std::string, std::string>> {
 protected:
  void SetUp() override {
    if (!kHaveUcx && !GetParam().first.starts_with("lsa")) GTEST_SKIP() << "built without UCX";
  }

  static std::string arguments() { return kEndless + GetParam().second; }

  static void expect_loss(const Finished& finished) {
    const json row = results_of(finished, 1).at(0);
    EXPECT_EQ(row["status"], "failed");
    EXPECT_THAT(row["reason"].get<std::string>(), HasSubstr("lost the peer, rank 1 on "));
    EXPECT_THAT(row["reason"].get<std::string>(), HasSubstr("in the timed run"));
    EXPECT_FALSE(row.contains("seconds"));
  }
};

INSTANTIATE_TEST_SUITE_P(
    Ways, LostPeer,
    testing::Values(std::pair{"lsa_ping_pong", "-t put_lat --transport lsa"},
                    std::pair{"lsa_stream", "-t put_bw --transport lsa"},
                    std::pair{"ucp_ping_pong", "-t put_lat"},
                    std::pair{"uct_messages", "-t am_bw -x posix -d memory"},
                    std::pair{"sleeping_tags", "-t tag_lat -I -E sleep"},
                    std::pair{"proxy_stream", "-t put_bw --transport proxy --disable-p2p"},
                    std::pair{"tcp_put_stream", "-t put_bw -s 1M --disable-p2p"},
                    std::pair{"tcp_get_stream", "-t get_bw -s 1M --disable-p2p"}),
    [](const auto& each) { return each.param.first; });

TEST_P(LostPeer, AKilledOneEndsThePairWithoutWaitingForTheTimeout) {
  Process pair("\"$PERFTEST\" --pair --timeout 1h" + arguments(), /*error_is_terminal=*/true);
  pair.await_err(kUnderWay);
  ::kill(pair.children().at(0), SIGKILL);
  expect_loss(pair.finish());
}

TEST_P(LostPeer, AStoppedOneEndsThePairAtTheTimeout) {
  Process pair("\"$PERFTEST\" --pair --timeout 2s" + arguments(), /*error_is_terminal=*/true);
  pair.await_err(kUnderWay);
  ::kill(pair.children().at(0), SIGSTOP);
  expect_loss(pair.finish());
}

TEST_P(LostPeer, AKilledClientEndsTheServer) {
  Server server;
  Process client(server.client("--timeout 1h" + arguments()), /*error_is_terminal=*/true);
  client.await_err(kUnderWay);
  ::kill(client.pid(), SIGKILL);
  const Finished finished = server.process.finish();
  EXPECT_EQ(finished.code, 1);
  EXPECT_THAT(finished.err, HasSubstr("lost the peer, rank 0 on "));
}

class StoppedRank : public testing::TestWithParam<std::pair<std::string, std::string>> {};

INSTANTIATE_TEST_SUITE_P(
    Ways, StoppedRank,
    testing::Values(std::pair{"lsa", "-t put_lat --transport lsa"},
                    std::pair{"mpi_messages", "-t tag_bw --transport mpi -s 1M"},
                    std::pair{"mpi_blocking", "-t tag_lat --transport mpi"},
                    std::pair{"mpi_window", "-t get_bw --transport mpi"},
                    std::pair{"shmem", "-t put_lat --transport shmem --wait-until"},
                    std::pair{"allgather", "-t allgather"}, std::pair{"saxpy", "-t saxpy -s 64K"}),
    [](const auto& each) { return each.param.first; });

TEST_P(StoppedRank, EndsTheMpiJob) {
  if (!(GetParam().first == "shmem" ? kHaveShmem : kHaveMpi)) GTEST_SKIP() << "built without it";
  const Scratch scratch;
  Process job(mpirun(2, fmt::format("{} --timeout 2s -b {}", GetParam().second,
                                    scratch.write("batch", "first -n 1\nendless -n 0"))));
  job.await_out("first");
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  ::kill(job.children().at(1), SIGSTOP);
  const Finished finished = job.finish();
  EXPECT_EQ(finished.code, 1);
  EXPECT_THAT(finished.err, HasSubstr("lost the peer"));
}

TEST(LostRank, AKilledOneLeavesTheFinishedRowsSaved) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const Scratch scratch;
  Process job(fmt::format("mpirun -np 2 \"$PERFTEST\" -t put_lat --transport lsa -b {} --save {}",
                          scratch.write("batch", "first -n 5\nsecond -n 5\nendless -n 0"),
                          scratch.path("out")));
  job.await_out("second");
  ::kill(job.children().at(1), SIGKILL);
  EXPECT_NE(job.finish().code, 0);
  EXPECT_EQ(json::parse(read_file(scratch.path("out")))["results"][0]["iterations"], 5);
}

// Waits until the saved file of a running job has that many results that are ok.
void await_saved_results(const std::string& path, std::ptrdiff_t count) {
  for (int waits = 0; waits < 6000; ++waits) {
    const json saved = json::parse(read_file(path), nullptr, /*allow_exceptions=*/false);
    if (saved.is_object() && count_ok(saved["results"]) >= count) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  FAIL() << "the results did not come";
}

class StruckSweep : public testing::TestWithParam<std::tuple<std::string, int, int>> {};

// The second is the victim's place among mpirun's children, or -1 for mpirun itself.
INSTANTIATE_TEST_SUITE_P(Victims, StruckSweep,
                         testing::Values(std::tuple{"rank_2_killed", 2, SIGKILL},
                                         std::tuple{"rank_0_killed", 0, SIGKILL},
                                         std::tuple{"launcher_terminated", -1, SIGTERM}),
                         [](const auto& each) { return std::get<0>(each.param); });

TEST_P(StruckSweep, LeavesEveryFinishedPairSaved) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const auto& [name, victim, signal] = GetParam();
  const Scratch scratch;
  Process job(mpirun(
      4, "--all-pairs -t put_bw --transport lsa --duration 1s --save " + scratch.path("out")));
  await_saved_results(scratch.path("out"), 2);
  ::kill(victim < 0 ? job.pid() : job.children().at(static_cast<std::size_t>(victim)), signal);
  EXPECT_NE(job.finish().code, 0);
  const std::string saved = read_file(scratch.path("out"));
  EXPECT_EQ(schema_faults(saved), "");
  const json rows = json::parse(saved)["results"];
  EXPECT_GE(count_ok(rows), 2);
  EXPECT_LT(count_ok(rows), std::ssize(rows));
  for (const json& row : rows) {
    if (victim != 2 || row["status"] != "failed") continue;
    EXPECT_THAT(row["ranks"], testing::Contains(2));
    EXPECT_THAT(reason_of(row), HasSubstr("lost the peer, rank 2 on "));
  }
}

TEST(LostRank, TheOthersGoOnWithoutIt) {
  const Scratch scratch;
  Process ranks(
      "\"$PERFTEST\" --ranks 4 --all-pairs -t put_bw --transport lsa --duration 300ms "
      "--format json --save " +
      scratch.path("out"));
  await_saved_results(scratch.path("out"), 1);
  ::kill(ranks.children().at(0), SIGKILL);
  const json rows = results_of(ranks.finish(), 1);
  ASSERT_EQ(rows.size(), 12U);
  for (const json& row : rows) {
    const bool has_rank_1 = row["ranks"][0] == 1 || row["ranks"][1] == 1;
    EXPECT_TRUE(row["status"] == "ok" || has_rank_1) << row;
    EXPECT_TRUE(row["status"] == "ok" || reason_of(row).starts_with("lost the peer, rank 1"))
        << row;
  }
  EXPECT_LT(count_ok(rows), 12);
}

TEST(LostRank, TheRoundsThatWereFinishedAreKept) {
  const Scratch scratch;
  Process pair(fmt::format(
      "\"$PERFTEST\" --pair -t put_lat --transport lsa --repeat 50 --format json -b {} --save {}",
      scratch.write("rows", "first --duration 200ms\nsecond --duration 200ms"),
      scratch.path("out")));
  await_saved_results(scratch.path("out"), 2);
  ::kill(pair.children().at(0), SIGKILL);
  const json rows = results_of(pair.finish(), 1);
  EXPECT_EQ(count_ok(rows), 1) << rows;
  for (const json& row : rows) {
    EXPECT_GE(row.at("per_round").size(), 1U);
    EXPECT_TRUE(row["status"] == "failed" ||
                row["notes"].dump().find("interrupted") != std::string::npos)
        << row;
  }
}

// The rank may be killed in any of the ring's three steps.
TEST(LostRank, FailsALaterRoundOfARing) {
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Scratch scratch;
    Process ranks("\"$PERFTEST\" --ranks 3 -t hello --repeat 100000 --format json --save " +
                  scratch.path("out"));
    await_saved_results(scratch.path("out"), 1);
    ::kill(ranks.children().at(0), SIGKILL);
    EXPECT_THAT(reason_of(results_of(ranks.finish(), 1).at(0)), HasSubstr("lost the peer, rank 1"));
  }
}

TEST(LostRank, PairsKeepTheirRoundsIfItIsLostInAnotherRow) {
  const Scratch scratch;
  Process pair(fmt::format("\"$PERFTEST\" --pair -t put_lat --transport lsa --repeat 2 --format "
                           "json -b {} --save {}",
                           scratch.write("rows", "pairs --all-pairs -n 10\nlong --duration 1h"),
                           scratch.path("out")),
               /*error_is_terminal=*/true);
  await_saved_results(scratch.path("out"), 2);
  pair.await_err(kUnderWay);
  ::kill(pair.children().at(0), SIGKILL);
  EXPECT_EQ(count_ok(results_of(pair.finish(), 1)), 2);
}

TEST(KilledLeader, LeavesNoResultThatLooksFinishedBeforeItsLastRound) {
  const Scratch scratch;
  Process ranks(
      "\"$PERFTEST\" --ranks 3 --all-pairs -t put_bw --transport lsa -n 9 --repeat 100000 --save " +
      scratch.path("out"));
  await_saved_results(scratch.path("out"), 6);
  ::kill(ranks.pid(), SIGKILL);
  ranks.finish();
  const json saved = json::parse(read_file(scratch.path("out")));
  for (const json& row : saved["results"]) {
    // The planned result goes a moment after the last pair has come.
    if (row["status"] == "planned") continue;
    EXPECT_THAT(row.at("notes"), testing::Contains("interrupted"));
  }
  EXPECT_THAT(perftest("--show " + scratch.path("out")).out, HasSubstr("the row was cut short"));
}

TEST(FailedStart, ReplacesOldResultsByFailedRows) {
  const Scratch scratch;
  const std::string rows =
      " -t put_lat --transport lsa --sizes 8,16 -n 9 --save " + scratch.path("out");
  Server server;
  ASSERT_EQ(Process(server.client(rows)).finish().code, 0);
  server.process.finish();

  const Finished finished = Process(server.client("--timeout 200ms" + rows)).finish();
  EXPECT_EQ(finished.code, 1);
  EXPECT_EQ(std::ranges::count(finished.err, '\n'), 1) << finished.err;
  const json saved = json::parse(read_file(scratch.path("out")))["results"];
  ASSERT_EQ(saved.size(), 2U);
  for (const json& row : saved) {
    EXPECT_EQ(row["status"], "failed");
    EXPECT_THAT(reason_of(row), HasSubstr("cannot connect to 127.0.0.1"));
  }
}

TEST(FailedStart, OfLocalRanksLeavesNoOldResult) {
  const Scratch scratch;
  for (const char* mode : {"--pair", "-l"}) {
    const std::string command = fmt::format(
        "\"$PERFTEST\" {} -t put_lat --transport lsa -n 9 --save {}", mode, scratch.path("out"));
    ASSERT_EQ(Process(command).finish().code, 0);
    EXPECT_EQ(Process(fmt::format("sh -c 'ulimit -n 6; exec {}'", command)).finish().code, 1);
    EXPECT_EQ(count_ok(json::parse(read_file(scratch.path("out")))["results"]), 0) << mode;
  }
}

TEST(Hangup, EndsTheRunAsSigtermDoes) {
  Process pair("env --default-signal=HUP \"$PERFTEST\" --pair -t put_bw --transport lsa" + kEndless,
               true);
  pair.await_err(kUnderWay);
  ::kill(-pair.pid(), SIGHUP);
  EXPECT_THAT(results_of(pair.finish()).at(0)["notes"], testing::Contains("interrupted"));
}

TEST(Hangup, IsIgnoredUnderNohup) {
  Process pair(
      "env --ignore-signal=HUP \"$PERFTEST\" --pair -t put_bw --transport lsa --duration 2s "
      "--format json",
      true);
  pair.await_err(kUnderWay);
  ::kill(-pair.pid(), SIGHUP);
  const Finished finished = pair.finish();
  EXPECT_GE(results_of(finished).at(0)["seconds"].get<double>(), 2);
  EXPECT_THAT(finished.err, testing::Not(HasSubstr("UCX")));
}

TEST(HealthyPeer, OutlastsAReaderThatIsSlowerThanTheTimeout) {
  const Scratch scratch;
  const std::string label(40'000, 'x');  // two rows fill a pipe
  const std::string batch = scratch.write("batch", fmt::format("{0}\n{0}\n{0}\n{0}", label));
  Process pair("\"$PERFTEST\" --pair -t put_bw --transport lsa -n 5 --timeout 1s -b " + batch);
  std::this_thread::sleep_for(std::chrono::seconds(3));
  const Finished finished = pair.finish();
  EXPECT_EQ(finished.code, 0) << finished.err;
}

TEST(HealthyPeer, OutlastsCtrlZ) {
  Process pair(
      "\"$PERFTEST\" --pair -t put_lat --transport lsa --timeout 1s --duration 3s --format json",
      true);
  pair.await_err(kUnderWay);
  ::kill(-pair.pid(), SIGSTOP);
  std::this_thread::sleep_for(std::chrono::seconds(2));
  ::kill(-pair.pid(), SIGCONT);
  EXPECT_EQ(results_of(pair.finish()).at(0)["status"], "ok");
}

TEST(LostParent, TakesItsPeerWithIt) {
  Process pair("\"$PERFTEST\" --pair -t put_lat --transport lsa" + kEndless, true);
  pair.await_err(kUnderWay);
  ::kill(pair.children().at(0), SIGSTOP);  // so it cannot notice by itself
  ::kill(pair.pid(), SIGKILL);
  EXPECT_EQ(pair.finish().code, 128 + SIGKILL);
}

// A ping-pong can slow tenfold beside another test, and its stretch then outlasts kInterruptLimit.
TEST(CtrlC, IsTheNormalEndOfAnEndlessRun) {
  Process pair("\"$PERFTEST\" --pair -t put_bw --transport lsa" + kEndless, true);
  pair.await_err(kUnderWay);
  ::kill(-pair.pid(), SIGINT);
  const json row = results_of(pair.finish()).at(0);
  EXPECT_EQ(row["verified"], "last");
  EXPECT_THAT(row["notes"], testing::Contains("interrupted"));
}

TEST(CtrlC, UnderALauncherPrintsInTimeThoughARowTakesLongToVerify) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const Scratch scratch;
  // The replay takes as long as the chains did.
  Process job(mpirun(
      2, fmt::format("-t fma_chains -s 896 -T 1 --format json -b {} --save {}",
                     scratch.write("batch", "done -n 5\nendless -n 0"), scratch.path("out"))));
  await_saved_results(scratch.path("out"), 1);
  std::this_thread::sleep_for(std::chrono::seconds(2));
  ::kill(job.children().at(0), SIGTERM);
  const json rows = json::parse(job.finish().out)["results"];
  EXPECT_EQ(rows.at(0)["iterations"], 5);
  EXPECT_THAT(rows.at(1)["notes"], testing::Contains("interrupted"));
}

TEST(CtrlC, OnAnyRankEndsTheJob) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  Process job(mpirun(2, "-t put_lat --transport lsa -n 0"));
  job.await_out("notes");
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  ::kill(job.children().at(1), SIGTERM);
  const Finished finished = job.finish();
  EXPECT_EQ(finished.code, 1);
  EXPECT_THAT(finished.err, HasSubstr("rank 1 was interrupted"));
}

TEST(CtrlC, KeepsWhatABatchHasFinished) {
  const Scratch scratch;
  const std::string batch = scratch.write("batch", "done -n 5\nlong -n 1e15\nnever -n 5");
  Process pair(fmt::format("\"$PERFTEST\" --pair -t put_bw --transport lsa -b {} --save {}", batch,
                           scratch.path("out")),
               /*error_is_terminal=*/true);
  pair.await_err("long 8 B: 0%");
  ::kill(pair.pid(), SIGTERM);
  EXPECT_EQ(pair.finish().code, 1);
  const json rows = json::parse(read_file(scratch.path("out")))["results"];
  EXPECT_EQ(rows[0]["iterations"], 5);
  EXPECT_THAT(rows[1]["notes"], testing::Contains("interrupted"));
  EXPECT_EQ(rows[2]["status"], "skipped");
}

}  // namespace
}  // namespace perftest::test
