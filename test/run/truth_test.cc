// The rules that make a number true, held for every test in the catalogue against a transport that
// is awkward or faulty.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/rows.h"
#include "support/two_ranks.h"

namespace perftest::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class EveryTest : public testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  static std::string test() { return std::get<0>(GetParam()); }

  Record run(const std::string& options) {
    return run_row(fmt::format("-t {} --transport {} {}", test(), std::get<1>(GetParam()), options),
                   registry_with(model_));
  }

  static bool uses(Commands commands) { return find_test(test()).test->uses(commands); }
  // An atomic operation has one size, whatever is wanted.
  static std::string size(int bytes) { return fmt::format("-s {} ", uses(kAtomics) ? 8 : bytes); }
  static Pattern pattern() { return find_test(test()).test->pattern; }
  static std::uint64_t directions() { return pattern() == Pattern::ping_pong ? 2 : 1; }

  // A ping-pong whose flag is inside lost data would wait out the timeout instead.
  void expect_wrong_data(const std::string& options, const std::string& where) {
    const Record result = run(options + (test() == "add_lat" ? " --timeout 300ms" : " --fence"));
    EXPECT_EQ(result.status, RowStatus::failed);
    if (!uses(kAtomics)) {
      EXPECT_THAT(result.reason, HasSubstr("wrong data from " + where));
    } else if (test() != "add_lat") {
      EXPECT_THAT(result.reason, HasSubstr("of sender 0"));
    }
    EXPECT_FALSE(result.seconds);
  }

  Model model_;
};

const auto kNameOfCase = [](const auto& each) { return std::get<0>(each.param); };
INSTANTIATE_TEST_SUITE_P(Catalogue, EveryTest,
                         testing::Combine(testing::ValuesIn(test_names()),
                                          testing::Values("model")),
                         kNameOfCase);
INSTANTIATE_TEST_SUITE_P(Proxied, EveryTest,
                         testing::Combine(testing::ValuesIn(test_names(kCopies)),
                                          testing::Values("model_proxy")),
                         kNameOfCase);

TEST_P(EveryTest, TheClockRunsUntilTheDataHasArrived) {
  model_.delay = 100ms;
  for (const char* verify : {"last", "all", "off"}) {
    const Figures figures = figures_of(run(fmt::format("-n 1 -w 0 --verify {}", verify)));
    EXPECT_GE(figures.time, 0.999 * 100ms * directions()) << verify;
  }
}

TEST_P(EveryTest, ASeriesAddsUpToWhatTheReceiversGot) {
  for (const char* options : {"--verify last -T 2", "--verify all"}) {
    model_.delivered_bytes = 0;
    const Record result = run(fmt::format("{}-n 50 -w 0 --every 1h {}", size(1024), options));
    const Figures figures = figures_of(result);
    EXPECT_EQ(figures.iterations, 50U);
    EXPECT_EQ(figures.bytes, model_.delivered_bytes);
    ASSERT_EQ(result.series.size(), 1U) << options;
    const Point& point = result.series.front();
    if (pattern() != Pattern::stream) {
      EXPECT_EQ(point.percentiles.value().iterations * directions(), figures.messages);
      EXPECT_NEAR(point.value / result.latency_us.value().mean, 1, 1e-3);
    } else if (std::get<1>(GetParam()) == "model") {
      EXPECT_NEAR(point.value * point.seconds, static_cast<double>(figures.bytes), 0.01) << options;
    }
  }
}

TEST_P(EveryTest, APacedRowNeverBeatsItsRate) {
  const Figures figures = figures_of(run("-n 10 -w 0 --rate 500/s"));
  EXPECT_EQ(figures.iterations, 10U);
  EXPECT_GE(figures.time, 0.999 * 20ms);
}

TEST_P(EveryTest, TotalsAreWhatTheReceiversGotAtEveryLevel) {
  for (const auto& [level, senders] : {std::pair{"thread", 128U}, {"warp", 4U}, {"block", 2U}}) {
    model_.delivered_bytes = model_.delivered_messages = 0;
    const Figures figures =
        figures_of(run(fmt::format("{}-n 20 -w 0 -T 64:2 -L {}", size(1024), level)));
    EXPECT_EQ(figures.iterations, 20U);
    EXPECT_EQ(figures.messages, directions() * senders * 20) << level;
    EXPECT_EQ(figures.messages, model_.delivered_messages) << level;
    EXPECT_EQ(figures.bytes, model_.delivered_bytes) << level;
  }
}

TEST_P(EveryTest, ASplitMessageMovesWholeAndCountsOnce) {
  if (uses(kAtomics)) GTEST_SKIP() << "an atomic operation cannot be split";
  const Figures figures = figures_of(run("-s 1000 -T 7 --split -n 10 -w 0"));
  EXPECT_EQ(figures.messages, 10 * directions());
  EXPECT_EQ(figures.bytes, 10'000 * directions());
  EXPECT_EQ(figures.bytes, model_.delivered_bytes);
}

TEST_P(EveryTest, WarmUpIsExactAndLeavesNothingToTheTimedRun) {
  for (const std::uint64_t warm_up : {1U, 2U, 100U}) {
    for (const char* mode : {"", "--fence", "--verify all"}) {
      model_.delivered_messages = 0;
      const Figures figures = figures_of(run(fmt::format("-n 50 -w {} {}", warm_up, mode)));
      EXPECT_EQ(figures.warmup_iterations, warm_up);
      EXPECT_EQ(figures.iterations, 50U);
      EXPECT_EQ(model_.delivered_messages, (50 + warm_up) * directions());
      EXPECT_LE(figures.latency.samples, 50U);
    }
  }
}

TEST_P(EveryTest, WhatWarmUpDeliveredCannotSatisfyTheTimedRun) {
  model_.drop_from = 3;
  expect_wrong_data("-w 3 -n 1 --verify all", "sender 0 at offset 0 of message 1 ");
  expect_wrong_data("-w 3 -n 1", "sender 0 at offset 0");
  model_.drop_from.reset();
  model_.delay = 20ms;
  EXPECT_GE(figures_of(run("-w 3 -n 1 --fence")).time, 0.999 * 20ms * directions());
}

TEST_P(EveryTest, DroppingAllButTheFirstTimedMessageFails) {
  model_.drop_from = 6;
  for (const int count : {2, 3, 100}) {
    expect_wrong_data(fmt::format("-w 5 -n {}", count), "sender 0 at offset 0");
  }
  expect_wrong_data("-w 5 --duration 5ms", "sender 0 at offset 0");
}

TEST_P(EveryTest, VerifyAllFindsOneDroppedMessage) {
  model_.drop_only = 70;
  expect_wrong_data("-w 0 -n 200 --verify all", "sender 0 at offset 0 of message 71 ");
}

TEST_P(EveryTest, AFlippedByteIsNamedBySenderAndOffset) {
  if (uses(kAtomics)) GTEST_SKIP() << "an atomic operation has no payload";
  model_.flip_offset = 4321;
  expect_wrong_data("-s 5000 -T 3 --channels 3 -n 10 -w 1", "sender 2 at offset 4321");
  expect_wrong_data("-s 5000 -T 3 --channels 3 -n 10 -w 1 --verify all", "sender 2 at offset 4321");
  EXPECT_EQ(run("-s 5000 -T 3 --channels 3 -n 10 -w 1").status, RowStatus::failed);
  EXPECT_EQ(run("-s 5000 -T 3 --channels 3 -n 10 -w 1 --verify off").status, RowStatus::ok);
}

TEST_P(EveryTest, NoOrderIsAssumedWithoutAFence) {
  const auto windows =
      pattern() == Pattern::ping_pong ? std::vector{1} : std::vector{1, 3, 32, 1000};
  for (const int window : windows) {
    for (const char* mode : {"", "--fence", "--verify all", "--verify all -F 7",
                             "--working-set 1K -F 2", "--working-set 9K --verify all"}) {
      const Record result =
          run(fmt::format("{}-n {} -w 3 -O {} {}", size(100), 2 * window + 100, window, mode));
      EXPECT_EQ(result.status, RowStatus::ok) << window << mode << result.reason;
    }
  }
}

TEST_P(EveryTest, LatencyIsNotDividedAmongSenders) {
  model_.cost = 1ms;
  for (const int senders : {1, 4}) {
    const Latency latency = figures_of(run(fmt::format("-n 20 -w 0 -T {}", senders))).latency;
    EXPECT_GE(latency.mean, 0.99 * 1ms) << senders;
    // Most of a proxy's operations only go into its queue.
    if (std::get<1>(GetParam()) == "model") {
      EXPECT_GE(latency.p50, 0.99 * 1ms) << senders;
    }
  }
}

TEST_P(EveryTest, OneSendersSamplesAddUpToTheTime) {
  const Figures figures = figures_of(run("--duration 20ms"));
  EXPECT_GE(figures.time, 20ms);
  EXPECT_NEAR(figures.latency.mean * static_cast<double>(figures.messages) / figures.time, 1, 1e-9);
  const Latency& latency = figures.latency;
  const std::vector order{latency.min, latency.p50,  latency.p90,
                          latency.p99, latency.p999, latency.max};
  EXPECT_TRUE(std::is_sorted(order.begin(), order.end()));
}

TEST_P(EveryTest, ATransportErrorFailsTheRowWithItsCause) {
  model_.fail_from = 40;
  const Record result = run("-n 100 -w 10");
  EXPECT_EQ(result.status, RowStatus::failed);
  EXPECT_THAT(result.reason, HasSubstr("the model failed"));
  EXPECT_THAT(result.reason, HasSubstr("in the timed run"));
}

TEST_P(EveryTest, ACompletionThatNeverComesFailsTheRow) {
  model_.stick_from = 5;
  const Record result = run("-n 100 -w 0 --timeout 500ms");
  EXPECT_EQ(result.status, RowStatus::failed);
  EXPECT_THAT(result.reason, HasSubstr("for 500.0 ms (--timeout)"));
}

TEST_P(EveryTest, UnderBidirBothDirectionsAreCountedTimedAndChecked) {
  if (pattern() != Pattern::stream) GTEST_SKIP() << "only a stream takes --bidir";
  model_.delay = 30ms;
  const Figures figures = figures_of(run(size(300) + "--bidir -n 1 -w 0 -T 2"));
  EXPECT_EQ(figures.messages, 4U);
  EXPECT_EQ(figures.bytes, model_.delivered_bytes);
  EXPECT_GE(figures.time, 0.999 * 30ms);

  model_.delay = {};
  EXPECT_EQ(run("--bidir -n 300 -w 7 -O 5 -F 2").status, RowStatus::ok);
  model_.drop_from = 6;
  EXPECT_EQ(run("--bidir -n 30 -w 5").status, RowStatus::failed);
}

class FakeClock : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Catalogue, FakeClock, testing::ValuesIn(test_names()),
                         [](const auto& each) { return each.param; });

TEST_P(FakeClock, FiguresAreExactOverMicrosecondsAndOverDays) {
  for (const std::chrono::nanoseconds cost :
       {std::chrono::nanoseconds(30us), std::chrono::nanoseconds(34min)}) {
    Model model;
    model.fake_cost = cost;
    const Record result =
        run_row("--transport model_clock -n 100 -w 0 -t " + GetParam(), registry_with(model));
    const Figures figures = figures_of(result);
    const auto messages = static_cast<double>(figures.messages);
    EXPECT_NEAR(figures.time / cost, messages, 1e-4 * messages);
    EXPECT_NEAR(result.messages_per_s.value() * Seconds(cost).count(), 1, 1e-4);
    EXPECT_NEAR(result.bandwidth_bytes_per_s.value() * Seconds(cost).count(), 8, 1e-3);
    EXPECT_NEAR(figures.latency.mean / cost, 1, 1e-4);
    // In a ping-pong the answer may be charged before or after the initiator reads the clock.
    if (find_test(GetParam()).test->pattern == Pattern::ping_pong) continue;
    EXPECT_NEAR(figures.latency.p99 / cost, 1, 0.004);
    EXPECT_LT(margin_in(result), 1e-4);
  }
}

TEST(Truth, ASlowButMovingRunIsNotTimedOut) {
  Model model;
  model.cost = 50ms;
  EXPECT_GE(figures_of(run_row("-t put_bw -n 50 -w 0 --timeout 1s", model)).time, 2s);
}

TEST(Truth, AFailedRowDoesNotSpoilTheNext) {
  Model model;
  model.flip_offset = 0;
  const Results outcome =
      run_rows("-t put_bw --transport model -n 5 --sizes 8,1", registry_with(model));
  EXPECT_EQ(outcome.follower.at(0).status, RowStatus::failed);
  EXPECT_EQ(outcome.leader.at(1).status, RowStatus::ok);  // its one byte is written after the flip
}

TEST(PiecewisePuts, EachElementIsAPutOfItsOwnAndTheCounterIsChecked) {
  for (const std::string test : {"put_multi_bw", "put_partial_bw"}) {
    Model model;
    const Figures figures = figures_of(run_row("-s 100,7,4000 -n 10 -w 0 -t " + test, model));
    EXPECT_EQ(figures.messages, 10U);
    EXPECT_EQ(figures.bytes, 41'070U);
    EXPECT_EQ(model.delivered_messages, 30U);
    EXPECT_EQ(model.delivered_bytes, 41'070U);

    model.loses_an_increment = true;
    EXPECT_THAT(run_row("-n 10 -t " + test, model).reason, HasSubstr("reads 9 after 10 messages"));
  }
}

TEST(PingPongModes, FenceSendsAFlagOfItsOwnAndQuietEachFlushes) {
  const auto count = [](const std::string& mode) {
    Model model;
    figures_of(run_row("-t put_lat -n 100 -w 0 " + mode, model));
    return std::pair(model.signals.load(), model.flushes.load());
  };
  const auto [signals, flushes] = count("");
  EXPECT_EQ(count("--fence"), std::pair(signals + 200, flushes));
  EXPECT_EQ(count("--quiet-each"), std::pair(signals, flushes + 200));
}

TEST(Truth, PutFlushLatWaitsForEachPut) {
  Model model;
  model.delay = 5ms;
  EXPECT_GE(figures_of(run_row("-t put_flush_lat -n 10 -w 0", model)).latency.min, 0.999 * 5ms);
}

}  // namespace
}  // namespace perftest::test
