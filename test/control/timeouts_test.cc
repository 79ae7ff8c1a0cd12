// Every limit on a wait, on a fake clock: each test runs once a moment within its limit, and once a
// moment beyond.
#include <gmock/gmock.h>

#include <chrono>
#include <list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "control/join.h"
#include "control/rendezvous.h"
#include "support/scripted_job.h"

namespace perftest::control {
namespace {

using namespace std::chrono_literals;
using test::kForEver;
using test::kMoment;
using test::Script;
using test::ScriptedJob;
using testing::HasSubstr;

class Limit : public testing::TestWithParam<bool> {
 protected:
  static constexpr Duration kTimeout = 8s;
  static constexpr const char* kRow = "-t put_bw --timeout 8s";

  static bool is_beyond() { return GetParam(); }
  static Duration about(Duration limit) { return is_beyond() ? limit + kMoment : limit - kMoment; }

  static void expect_ok_or_else(const Record& record, RowStatus status, const std::string& reason) {
    EXPECT_EQ(record.status, is_beyond() ? status : RowStatus::ok) << record.reason;
    if (is_beyond()) {
      EXPECT_THAT(record.reason, HasSubstr(reason));
    }
  }

  static void expect_killed_only_beyond(ScriptedJob& job, int rank) {
    EXPECT_EQ(job.rank(rank).workers.at(0).was_killed, is_beyond());
  }
};

INSTANTIATE_TEST_SUITE_P(FakeClock, Limit, testing::Bool(),
                         [](const auto& each) { return each.param ? "beyond" : "within"; });

TEST_P(Limit, IdleRanksLoseEachOtherAfterTheTimeout) {
  ScriptedJob job({});
  job.cut_off(1);
  job.loop.run_for(about(kDefaultTimeout));
  EXPECT_EQ(job.has_lost(0, 1), is_beyond());
  EXPECT_EQ(job.has_lost(1, 0), is_beyond());
}

TEST_P(Limit, AnInterruptedRankWaitsOnlySoLongToBeDismissed) {
  ScriptedJob job({});
  job.loop.after(about(kInterruptLimit), [&] { job.channel(0).send(1, Dismiss{}); });
  job.supervisor(1).serve([] { return true; }, [] {});
  EXPECT_EQ(job.supervisor(1).dismissal().has_value(), !is_beyond());
}

TEST_P(Limit, ARelayWaitsOnlySoLongForTheRankBehindItToLeave) {
  ScriptedJob job({.ranks = 3, .relays = {{2, 1}}});
  job.loop.after(about(kExitLimit), [&] { job.kill(2); });
  job.channel(1).await_idle();
  EXPECT_EQ(job.channel(1).has_route_to(2), is_beyond());
}

TEST_P(Limit, IdleRanksGoByTheSmallerOfTheirTimeouts) {
  for (const int impatient : {0, 1}) {
    ScriptedJob job({.timeouts = {{impatient, 2s}}});
    job.cut_off(1);
    job.loop.run_for(about(2s));
    EXPECT_EQ(job.has_lost(0, 1), is_beyond()) << impatient;
    EXPECT_EQ(job.has_lost(1, 0), is_beyond()) << impatient;
  }
}

TEST_P(Limit, DuringATaskBothRanksGoByItsTimeout) {
  for (const Duration idle_timeout : {Duration(2s), Duration(30s)}) {
    ScriptedJob job({.timeouts = {{0, idle_timeout}}});
    std::vector<bool> losses;
    job.loop.after(10ms, [&] { job.cut_off(1); });
    job.loop.after(about(kTimeout), [&] { losses = {job.has_lost(0, 1), job.has_lost(1, 0)}; });
    EXPECT_EQ(job.run(kRow).reason,
              "lost the peer, rank 1 on node1, in the timed run: no word from it for 8.000 s "
              "(--timeout)");
    job.loop.run_for(1s);
    EXPECT_THAT(losses, testing::ElementsAre(is_beyond(), is_beyond()));
  }
}

TEST_P(Limit, AfterATaskTheIdleTimeoutHoldsAgain) {
  ScriptedJob job({});
  ASSERT_TRUE(job.run(kRow).is_ok());
  job.cut_off(1);
  job.loop.run_for(about(kDefaultTimeout));
  EXPECT_EQ(job.has_lost(0, 1), is_beyond());
  EXPECT_EQ(job.has_lost(1, 0), is_beyond());
}

TEST_P(Limit, ARankThatConnectsMustIntroduceItselfWithinTheTimeout) {
  ScriptedJob job({.is_connected = false});
  auto [near, far] = make_socket_pair();
  job.channel(0).add_downstream(std::move(near), 1);
  job.loop.run_for(about(kDefaultTimeout));
  EXPECT_EQ(job.has_lost(0, 1), is_beyond());
}

TEST_P(Limit, ARowFailsOnceNoMemberHasMovedForTheTimeout) {
  ScriptedJob job({});
  job.script(0).work = 1min;
  job.script(0).standstill = kForEver;
  job.script(1).standstill = about(kTimeout);
  expect_ok_or_else(job.run(kRow), RowStatus::failed,
                    "nothing has moved for 8.000 s (--timeout) (rank 0 on node0 and rank 1 on "
                    "node1, in the timed "
                    "run)");
}

TEST_P(Limit, SetUpMayStandStillForLonger) {
  ScriptedJob job({});
  for (const int rank : {0, 1}) {
    job.script(rank) = {
        .phase = Phase::set_up, .work = 1min, .standstill = about(kTimeout + kSetUpGrace)};
  }
  expect_ok_or_else(job.run(kRow), RowStatus::failed, "nothing has moved");
}

TEST_P(Limit, AWorkerIsKilledOnceItHasBeenSilentForTheTimeout) {
  ScriptedJob job({});
  job.script(0).work = 1min;
  job.script(1).silence = about(kTimeout);
  expect_ok_or_else(job.run(kRow), RowStatus::failed,
                    "the worker of rank 1 on node1 was killed, having been silent for 8.000 s");
  expect_killed_only_beyond(job, 1);
  EXPECT_FALSE(job.has_lost(0, 1));
}

TEST_P(Limit, AWorkerHasLongerToStart) {
  ScriptedJob job({});
  job.script(1).to_start = about(kTimeout + kSetUpGrace);
  expect_ok_or_else(job.run(kRow), RowStatus::failed, "in set-up the worker of rank 1");
  expect_killed_only_beyond(job, 1);
}

TEST_P(Limit, AWorkerMustStopOnceItsRowHasFailed) {
  ScriptedJob job({});
  job.script(0).fault = Script::Fault::reports_error;
  job.script(1).to_stop = about(kStopLimit);
  const std::string reason = job.run(kRow).reason;
  EXPECT_THAT(reason, testing::StartsWith("the transport failed (rank 0 on node0"));
  EXPECT_EQ(reason.ends_with("a call into a library did not return"), is_beyond()) << reason;
  expect_killed_only_beyond(job, 1);
}

TEST_P(Limit, AWorkerHasLessTimeToStopOnceARankIsLost) {
  ScriptedJob job({});
  job.script(0).to_stop = about(kShortStopLimit);
  job.loop.after(500ms, [&] { job.kill(1); });
  EXPECT_THAT(job.run(kRow).reason, HasSubstr("lost the peer, rank 1"));
  expect_killed_only_beyond(job, 0);
}

TEST_P(Limit, AWorkerMustCloseAfterAGoodRow) {
  ScriptedJob job({});
  job.script(1).to_close = about(kTimeout + kSetUpGrace);
  expect_ok_or_else(job.run(kRow), RowStatus::failed, "could not close its connection");
  expect_killed_only_beyond(job, 1);
}

TEST_P(Limit, AWorkerHasLongerToCloseAfterARowOnAGpu) {
  ScriptedJob job({});
  job.script(1).to_close = about(kTimeout + kGpuSetUpGrace);
  expect_ok_or_else(job.run(std::string(kRow) + " -a cuda"), RowStatus::failed,
                    "could not close its connection");
}

TEST_P(Limit, AWorkerHasLessTimeToCloseAfterAFailure) {
  ScriptedJob job({});
  job.script(0).fault = Script::Fault::reports_error;
  job.script(1).to_close = about(kStopLimit);
  EXPECT_EQ(job.run(kRow).status, RowStatus::failed);
  expect_killed_only_beyond(job, 1);
}

TEST_P(Limit, AWorkerHasLeastTimeToCloseOnceARankIsLost) {
  ScriptedJob job({});
  job.script(0).to_close = about(kShortStopLimit);
  job.loop.after(500ms, [&] { job.kill(1); });
  EXPECT_EQ(job.run(kRow).status, RowStatus::failed);
  expect_killed_only_beyond(job, 0);
}

TEST_P(Limit, AWorkerMustExitAtTheEndOfTheRun) {
  ScriptedJob job({});
  job.script(1).to_exit = about(kExitLimit);
  ASSERT_TRUE(job.run(kRow).is_ok());
  EXPECT_EQ(job.supervisor(1).end_workers(true), "");
  expect_killed_only_beyond(job, 1);
}

TEST_P(Limit, AWorkerMustExitAfterItsRoundButHoldsNoRowUp) {
  ScriptedJob job({});
  job.script(1).to_exit = about(kExitLimit);
  ASSERT_TRUE(job.run(kRow, 0).is_ok());
  ASSERT_TRUE(job.run(kRow, 1).is_ok());
  EXPECT_LT(job.loop.now(), 2s + kMoment);
  job.loop.run_for(kExitLimit);
  expect_killed_only_beyond(job, 1);
}

TEST_P(Limit, AnInterruptedRowMustReachItsVerification) {
  ScriptedJob job({});
  job.script(0) = {.work = kForEver, .to_heed_interrupt = about(kInterruptLimit)};
  job.loop.after(1min, [&] { job.interrupt(); });
  const Record record = job.run(kRow);
  expect_ok_or_else(record, RowStatus::skipped, "interrupted in the timed run");
}

TEST_P(Limit, UnderALauncherAnInterruptedRowMustEndBeforeTheRanksAreKilled) {
  ScriptedJob job({.is_launched = true});
  job.script(0) = {.work = kForEver, .to_heed_interrupt = about(kLaunchedInterruptLimit)};
  job.loop.after(1min, [&] { job.interrupt(); });
  expect_ok_or_else(job.run(kRow), RowStatus::skipped, "no time left to verify it");
  EXPECT_LE(job.loop.now(), 1min + kLaunchedInterruptLimit);
  EXPECT_EQ(job.coordinator().tasks().can_finalise_mpi(), !is_beyond());
}

TEST_P(Limit, MpiMustStartWithinTheTimeoutOrTenSeconds) {
  for (const auto& [timeout, limit] : {std::pair(2s, 10s), {40s, 40s}}) {
    ScriptedJob job({.timeouts = {{1, timeout}}, .uses_mpi = true});
    job.script(1).to_answer_for_launcher = about(limit);
    expect_ok_or_else(job.run(kRow), RowStatus::failed,
                      "MPI did not start: the worker of rank 1 on node1 was killed after waiting");
    expect_killed_only_beyond(job, 1);
  }
}

TEST_P(Limit, MpiMustEndWithinTheSameLimit) {
  ScriptedJob job({.timeouts = {{1, 2s}}, .uses_mpi = true});
  job.script(1).to_exit = about(launcher_limit(2s));
  ASSERT_TRUE(job.run(kRow).is_ok());
  EXPECT_EQ(job.supervisor(1).end_workers(true),
            is_beyond() ? "was killed, since MPI did not end within 10.00 s (--timeout)" : "");
}

// Rank 0 joins a job whose other ranks connect when the test says. All is on this host, so no port
// is opened.
class JoinLimit : public Limit {
 protected:
  JoinResult join(ScriptedJob& job, const std::map<int, Duration>& arrivals) {
    job.script(0).launcher = [&](const Message& request) {
      JobReply reply;
      const auto* exchange = std::get_if<Exchange>(&request);
      if (exchange == nullptr) return reply;
      const Message published = decode(exchange->value);
      if (const auto* contact = std::get_if<Contact>(&published)) contact_ = *contact;
      if (const auto* end = std::get_if<JoinEnd>(&published)) end_ = *end;
      for (const int rank : exchange->wanted) {
        reply.values.push_back(encode(Contact{test::scripted_host(rank).name}));
      }
      return reply;
    };
    std::list<RankConnector> connectors;
    for (const auto& [rank, delay] : arrivals) {
      job.loop.after(delay, [&, &channel = job.channel(rank)] {
        connectors.emplace_back(
            job.loop, std::vector{contact_}, contact_.secret,
            [&channel](host::FileDescriptor socket) { channel.add_upstream(std::move(socket)); });
      });
    }
    const JoinResult result = join_job(job.loop, job.channel(0), job.supervisor(0),
                                       {0, job.channel(0).size(), 0, job.channel(0).size()},
                                       kDefaultTimeout, [] { return MpiNeeds{}; });
    job.loop.run_for(1s);
    return result;
  }

  Contact contact_;
  std::optional<JoinEnd> end_;
};

INSTANTIATE_TEST_SUITE_P(FakeClock, JoinLimit, testing::Bool(),
                         [](const auto& each) { return each.param ? "beyond" : "within"; });

TEST_P(JoinLimit, TheChannelFallsBackToMpiIfNoOtherHostHasConnected) {
  ScriptedJob job({.is_connected = false});
  EXPECT_EQ(join(job, {{1, about(kJoinLimit)}}).is_over_mpi, is_beyond());
  EXPECT_EQ(end_.value().over_mpi, is_beyond());
  EXPECT_EQ(job.supervisor(0).has_started_mpi(), is_beyond());
  EXPECT_EQ(contact_.port, 0);
}

TEST_P(JoinLimit, ALateRankIsLostIfAnotherHostHasConnected) {
  ScriptedJob job({.ranks = 3, .is_connected = false});
  EXPECT_FALSE(join(job, {{1, 1s}, {2, about(kJoinLimit)}}).is_over_mpi);
  EXPECT_FALSE(job.has_lost(0, 1));
  ASSERT_EQ(job.has_lost(0, 2), is_beyond());
  if (is_beyond()) {
    EXPECT_THAT(job.channel(0).describe_loss(2, Phase::set_up),
                HasSubstr("rank 2 on node2, in set-up: it could not connect to rank 0 within 5"));
  }
}

TEST_P(JoinLimit, TheLauncherMustAnswerEachExchange) {
  ScriptedJob job({.is_connected = false});
  job.script(0).to_answer_for_launcher = about(launcher_limit(kDefaultTimeout));
  std::string error;
  try {
    join(job, {});
  } catch (const std::runtime_error& thrown) {
    error = thrown.what();
  }
  EXPECT_EQ(error.ends_with("for the other ranks (--timeout)"), is_beyond()) << error;
  EXPECT_EQ(error.empty(), !is_beyond()) << error;
}

TEST(NoLimit, HeartbeatsKeepAnIdleChannelAliveForHours) {
  ScriptedJob job({.timeouts = {{0, 5min}, {1, 5min}}});
  job.loop.run_for(6h);
  EXPECT_FALSE(job.has_lost(0, 1));
  EXPECT_FALSE(job.has_lost(1, 0));
  EXPECT_TRUE(job.run("-t put_bw").is_ok());
}

TEST(NoLimit, ARowMayTakeManyTimeoutsWhileOneMemberMoves) {
  ScriptedJob job({});
  job.script(0).work = 5min;
  job.script(1).standstill = kForEver;
  EXPECT_TRUE(job.run("-t put_bw --timeout 8s").is_ok());
  EXPECT_GE(job.loop.now(), 5min);
}

TEST(NoLimit, AnInterruptWaitsForAVerificationThatMoves) {
  ScriptedJob job({});
  job.script(0) = {.phase = Phase::verification, .work = kForEver, .to_heed_interrupt = 1min};
  job.loop.after(1s, [&] { job.interrupt(); });
  EXPECT_TRUE(job.run("-t put_bw").is_ok());
}

TEST(NoLimit, AnInterruptInSetUpEndsTheRowAtOnce) {
  ScriptedJob job({});
  job.script(0) = {.phase = Phase::set_up, .work = kForEver};
  job.loop.after(1s, [&] { job.interrupt(); });
  const Record record = job.run("-t put_bw");
  EXPECT_EQ(record.reason, "interrupted in set-up");
  EXPECT_TRUE(record.has_note(Note::interrupted));
  EXPECT_LT(job.loop.now(), 1s + kMoment);
}

}  // namespace
}  // namespace perftest::control
