// What a failing worker, rank or connection costs, and what it does not.
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "support/scripted_job.h"

namespace perftest::control {
namespace {

using namespace std::chrono_literals;
using test::kMoment;
using test::Script;
using test::ScriptedJob;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<int> tasks_of_each_worker(ScriptedJob& job, int rank) {
  std::vector<int> tasks;
  for (const test::WorkerHistory& worker : job.rank(rank).workers) tasks.push_back(worker.tasks);
  return tasks;
}

void expect_only_pairs_with_rank_failed(const std::vector<Record>& pairs, int rank) {
  for (const Record& pair : pairs) {
    const bool has_rank = std::ranges::count(pair.ranks, rank) > 0;
    EXPECT_EQ(pair.status, has_rank ? RowStatus::failed : RowStatus::ok) << summary_of(pair);
    if (has_rank) {
      EXPECT_THAT(pair.reason, HasSubstr("lost the peer, rank " + std::to_string(rank)));
    }
  }
}

TEST(Workers, OneThatDiesFailsOnlyItsRowWithItsLastMessage) {
  ScriptedJob job({});
  job.script(1) = {.fault = Script::Fault::dies, .last_message = "Fatal: retry count exceeded"};
  EXPECT_EQ(job.run("-t put_bw").reason,
            "in the timed run the worker of rank 1 on node1 was ended by signal 6 (Aborted), after "
            "printing: Fatal: retry count exceeded");
  job.script(1) = {};
  EXPECT_TRUE(job.run("-t put_bw").is_ok());
  EXPECT_THAT(tasks_of_each_worker(job, 1), ElementsAre(1, 1));
  EXPECT_THAT(job.supervisor(1).take_ended_tasks(),
              ElementsAre(testing::Field(&Supervisor::EndedTask::status, RowStatus::failed),
                          testing::Field(&Supervisor::EndedTask::status, RowStatus::ok)));
}

TEST(Workers, AllThatHaveSeenAFailureAreReplaced) {
  ScriptedJob job({});
  job.script(1) = {.fault = Script::Fault::reports_error, .last_message = "UCX ERROR no route"};
  EXPECT_EQ(job.run("-t put_bw").reason,
            "the transport failed (rank 1 on node1, in the timed run); rank 1 on node1 last "
            "printed: UCX ERROR no route");
  job.script(1) = {};
  EXPECT_TRUE(job.run("-t put_bw").is_ok());
  for (const int rank : {0, 1}) {
    EXPECT_THAT(tasks_of_each_worker(job, rank), ElementsAre(1, 1));
    EXPECT_TRUE(job.rank(rank).workers.front().has_exited);
  }
}

TEST(Workers, TheRowsOfARoundShareOneAndANewRoundGetsANewOne) {
  ScriptedJob job({});
  for (const std::uint32_t round : {0U, 0U, 0U, 1U, 1U, 2U}) {
    EXPECT_TRUE(job.run("-t put_bw", round).is_ok());
  }
  for (const int rank : {0, 1}) EXPECT_THAT(tasks_of_each_worker(job, rank), ElementsAre(3, 2, 1));
}

TEST(Workers, TheOneThatHasMpiOutlivesRoundsAndFailuresAndIsNeverReplaced) {
  ScriptedJob job({.uses_mpi = true});
  job.script(1).fault = Script::Fault::reports_error;
  EXPECT_EQ(job.run("-t put_bw", 0).status, RowStatus::failed);
  job.script(1) = {};
  EXPECT_TRUE(job.run("-t put_bw", 1).is_ok());
  EXPECT_TRUE(job.coordinator().tasks().can_finalise_mpi());

  job.script(1).fault = Script::Fault::dies;
  EXPECT_EQ(job.run("-t put_bw", 1).status, RowStatus::failed);
  EXPECT_THAT(job.run("-t put_bw", 1).reason, HasSubstr("MPI has ended on rank 1"));
  EXPECT_THAT(tasks_of_each_worker(job, 1), ElementsAre(3));
  EXPECT_FALSE(job.coordinator().tasks().can_finalise_mpi());
}

TEST(LostRank, AClosedConnectionIsNoticedAtOnceAndFailsOneRow) {
  ScriptedJob job({});
  job.loop.after(500ms, [&] { job.kill(1); });
  EXPECT_EQ(job.run("-t put_bw").reason,
            "lost the peer, rank 1 on node1, in the timed run: it closed the connection");
  EXPECT_LT(job.loop.now(), 500ms + kMoment);
  EXPECT_EQ(job.run("-t put_bw").status, RowStatus::skipped);
  EXPECT_THAT(job.coordinator().tasks().take_unreported_losses(), testing::IsEmpty());
}

TEST(LostRank, UnderAllPairsOnlyItsOwnPairsFailAndEachNamesIt) {
  for (const auto lose : {&ScriptedJob::kill, &ScriptedJob::cut_off}) {
    for (const int rank : {1, 2, 3}) {
      ScriptedJob job({.ranks = 4});
      job.loop.after(500ms, [&] { (job.*lose)(rank); });
      const std::vector<Record> pairs = job.run_all("-t put_bw --all-pairs");
      EXPECT_EQ(pairs.size(), 12U);
      expect_only_pairs_with_rank_failed(pairs, rank);
    }
  }
}

TEST(LostRank, ThePairsThatItHasFinishedStand) {
  ScriptedJob job({.ranks = 4});
  job.loop.after(2500ms, [&] { job.kill(2); });
  EXPECT_EQ(std::ranges::count_if(job.run_all("-t put_bw --all-pairs"), &Record::is_ok), 8);
}

TEST(LostRank, TheLossOutranksATransportErrorThatCameFirst) {
  ScriptedJob job({});
  job.script(0).fault = Script::Fault::reports_error;
  job.loop.after(job.script(0).to_fault / 2, [&] { job.cut_off(1); });
  EXPECT_THAT(job.run("-t put_bw").reason, testing::StartsWith("lost the peer, rank 1"));
}

TEST(LostRank, ARowThatAllHaveVerifiedStandsAndTheLossIsToldOnce) {
  ScriptedJob job({});
  job.script(1).to_close = 2s;
  job.loop.after(2s, [&] { job.kill(1); });
  EXPECT_TRUE(job.run("-t put_bw").is_ok());
  EXPECT_THAT(job.coordinator().tasks().take_unreported_losses(), ElementsAre(HasSubstr("rank 1")));
  EXPECT_THAT(job.coordinator().tasks().take_unreported_losses(), testing::IsEmpty());
}

TEST(LostRank, ARankThatLeavesAfterItsDismissalIsNotLost) {
  ScriptedJob job({});
  job.coordinator().tasks().dismiss(ExitCode::regression);
  EXPECT_EQ(job.supervisor(1).dismissal().value().code, ExitCode::regression);
  job.kill(1);
  job.loop.run_for(1h);
  EXPECT_FALSE(job.coordinator().tasks().has_lost_rank());
}

TEST(Relay, ARankThatIsConnectedToAThirdRunsAllItsPairs) {
  ScriptedJob job({.ranks = 4, .relays = {{3, 1}}});
  job.loop.run_for(2 * kDefaultTimeout);
  EXPECT_EQ(std::ranges::count_if(job.run_all("-t put_bw --all-pairs"), &Record::is_ok), 12);
  EXPECT_FALSE(job.channel(1).is_idle());
}

TEST(Relay, LosingTheRankBehindItCostsOnlyThatRank) {
  ScriptedJob job({.ranks = 4, .relays = {{3, 1}}});
  job.loop.after(500ms, [&] { job.kill(3); });
  expect_only_pairs_with_rank_failed(job.run_all("-t put_bw --all-pairs"), 3);
  job.loop.run_for(kMoment);
  EXPECT_TRUE(job.channel(1).is_idle());
}

TEST(Relay, LosingItLosesTheRankBehindItToo) {
  ScriptedJob job({.ranks = 4, .relays = {{3, 1}}});
  job.kill(1);
  job.loop.run_for(kMoment);
  EXPECT_TRUE(job.has_lost(0, 1));
  EXPECT_FALSE(job.has_lost(0, 2));
  EXPECT_TRUE(job.has_lost(0, 3));
  EXPECT_TRUE(job.has_lost(3, 0));
}

// Rank 2 sends the frame during its first task under --all-pairs, which has the id 1, and in which
// it is member 1 and rank 1 the leader.
void expect_only_the_sender_lost(const Frame& frame, const std::string& cause) {
  ScriptedJob job({.ranks = 3});
  job.loop.after(500ms, [&] { job.wire(2).inject(0, frame); });
  const std::vector<Record> pairs = job.run_all("-t put_bw --all-pairs");
  expect_only_pairs_with_rank_failed(pairs, 2);
  EXPECT_THAT(pairs.back().reason, HasSubstr(cause));
}

TEST(BadMessage, OneThatIsMalformedLosesOnlyItsSender) {
  for (const std::string& text : {std::string("nonsense"), std::string(), std::string("[1,2]"),
                                  std::string(R"({"Other":{}})"), std::string(100'000, '[')}) {
    SCOPED_TRACE(text.substr(0, 20));
    expect_only_the_sender_lost({2, 0, text}, "malformed");
  }
}

TEST(BadMessage, OneThatIsOversizedLosesOnlyItsSender) {
  expect_only_the_sender_lost({2, 0, std::string(kMaxMessageBytes + 1, ' ')}, "oversized");
}

TEST(BadMessage, OneWithImpossibleRanksLosesOnlyItsSender) {
  for (const auto& [from, to] : {std::pair(0, 1), {2, 3}, {3, 0}, {2, -1}}) {
    expect_only_the_sender_lost({from, to, encode(Heartbeat{})}, "malformed");
  }
}

TEST(BadMessage, OneThatIsOutOfTurnLosesOnlyItsSender) {
  for (const Message& message : std::vector<Message>{Closed{1}, Finished{1, 0, {}, {}, {}},
                                                     Failure{1, 0, RowStatus::failed, "not mine"},
                                                     Failure{1, 1, RowStatus::ok, "no failure"}}) {
    SCOPED_TRACE(encode(message));
    expect_only_the_sender_lost({2, 0, encode(message)}, "malformed");
  }
}

TEST(BadMessage, ARankThatDoesNotStartWithHelloIsLost) {
  ScriptedJob job({.is_connected = false});
  auto [near, far] = make_socket_pair();
  job.channel(0).add_downstream(std::move(near));
  far.write(pack({1, 0, encode(Heartbeat{})}), "a frame");
  job.loop.run_for(kMoment);
  EXPECT_TRUE(job.has_lost(0, 1));
}

TEST(BadMessage, OneForAThirdRankOrInItsNameCostsThatRankNothing) {
  for (const Frame& frame :
       {Frame{2, 1, "nonsense"}, Frame{1, 0, "nonsense"}, Frame{2, 1, encode(Dismiss{})}}) {
    ScriptedJob job({.ranks = 3});
    job.wire(2).inject(0, frame);
    job.loop.run_for(2 * kDefaultTimeout);
    EXPECT_FALSE(job.has_lost(0, 1)) << frame.to << frame.payload;
    EXPECT_FALSE(job.has_lost(1, 0)) << frame.to << frame.payload;
    EXPECT_FALSE(job.supervisor(1).dismissal());
  }
}

TEST(BadMessage, OneAboutAnEarlierTaskIsIgnored) {
  ScriptedJob job({});
  ASSERT_TRUE(job.run("-t put_bw").is_ok());
  job.loop.after(500ms, [&] {
    job.wire(1).inject(0, {1, 0, encode(Failure{1, 1, RowStatus::failed, "late"})});
    job.wire(1).inject(1, {0, 1, encode(Cancel{1, 1ms})});
  });
  EXPECT_TRUE(job.run("-t put_bw").is_ok());
}

}  // namespace
}  // namespace perftest::control
