#include "run/figures.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>

#include "device/cpu/group.h"
#include "device/reports.h"
#include "kernel/timed_loop.h"
#include "support/rows.h"
#include "support/two_ranks.h"
#include "workload/transfer/transfer.h"

namespace perftest::run {
namespace {

using namespace std::chrono_literals;
using kernel::Histogram;
using test::Latency;

constexpr Seconds kTick = 1s;

Latency latency_of(const std::vector<Histogram>& senders,
                   LatencyKind kind = LatencyKind::completion) {
  std::uint64_t ticks = 0;
  for (const Histogram& sender : senders) ticks += sender.ticks;
  static const Spec spec = test::spec_of("-t get_lat");
  Record record;
  set_figures(record, spec,
              {.iterations = 1,
               .time = 1s,
               .latencies = device::distribution_of(
                   device::combine(senders, kTick * static_cast<double>(ticks)), kind)});
  return test::figures_of(record).latency;
}

RC_GTEST_PROP(Latency, PercentilesAreWithinHalfAPercentOfTheExactOnes, ()) {
  std::vector<std::uint64_t> ticks(*rc::gen::inRange<std::size_t>(1, 3000));
  std::vector<Histogram> senders(3);
  const auto scale = *rc::gen::inRange(0U, 30U);
  std::uint64_t state = *rc::gen::arbitrary<std::uint32_t>();
  for (std::uint64_t& each : ticks) {
    state = state * 6364136223846793005U + 1;
    each = (1 + (state >> 50U)) << scale;
    senders[(state >> 40U) % 3].record(cpu::Group{}, each, 1);
  }
  std::sort(ticks.begin(), ticks.end());
  const Latency latency = latency_of(senders);
  // A Record has microseconds, and the conversion may round.
  RC_ASSERT(std::abs(latency.min.count() / static_cast<double>(ticks.front()) - 1) < 1e-15);
  RC_ASSERT(std::abs(latency.max.count() / static_cast<double>(ticks.back()) - 1) < 1e-15);
  for (const auto& [found, thousandths] : {std::pair{latency.p50, 500U},
                                           {latency.p90, 900U},
                                           {latency.p99, 990U},
                                           {latency.p999, 999U}}) {
    const auto exact = static_cast<double>(ticks[(ticks.size() * thousandths + 999) / 1000 - 1]);
    RC_ASSERT(std::abs(found.count() - exact) <= 0.004 * exact);
  }
}

TEST(Latency, PercentilesCoverTheStartOfALongRun) {
  std::vector<Histogram> sender(1);
  for (int i = 0; i < 1'000'000; ++i) sender[0].record(cpu::Group{}, i < 20'000 ? 1000 : 10, 1);
  EXPECT_NEAR(latency_of(sender).p99.count(), 1000, 4);
  EXPECT_NEAR(latency_of(sender).p90.count(), 10, 0.04);
}

TEST(Latency, AGroupWeighsAsMuchAsItsIterations) {
  std::vector<Histogram> sender(1);
  sender[0].record(cpu::Group{}, 500, 1);
  sender[0].record(cpu::Group{}, 500, 1);
  sender[0].record(cpu::Group{}, 980, 98);
  const Latency latency = latency_of(sender);
  EXPECT_EQ(latency.samples, 3U);
  EXPECT_DOUBLE_EQ(latency.mean.count(), 19.8);
  EXPECT_NEAR(latency.p90.count(), 10, 0.04);
}

TEST(Latency, OnlyAPingPongIsHalved) {
  std::vector<Histogram> sender(1);
  sender[0].record(cpu::Group{}, 100, 1);
  EXPECT_EQ(latency_of(sender, LatencyKind::half_round_trip).p50, 50s);
  EXPECT_EQ(latency_of(sender, LatencyKind::half_round_trip).mean, 50s);
  EXPECT_EQ(latency_of(sender, LatencyKind::round_trip).p50, 100s);
}

TEST(Latency, SamplesGrowWhileQuickAndShrinkWhenSlow) {
  EXPECT_EQ(kernel::next_sample_iterations(8, 99, 100), 16U);
  EXPECT_EQ(kernel::next_sample_iterations(8, 150, 100), 8U);
  EXPECT_EQ(kernel::next_sample_iterations(8, 300, 100), 4U);
  EXPECT_EQ(kernel::next_sample_iterations(1, 1'000'000, 100), 1U);
  // Iterations of a nanosecond, and the samples of a clock that takes a microsecond to read.
  EXPECT_EQ(kernel::next_sample_iterations(65'536, 65'536, 136'000), 131'072U);
}

TEST(Figures, AStretchLastsFromTheFirstStartToTheLastStop) {
  std::vector<kernel::Report> reports(2);
  reports[0].start_wall = 100;
  reports[0].stop_wall = 110;
  reports[1].start_wall = 120;
  reports[1].stop_wall = 130;
  EXPECT_EQ(device::combine(reports, {kTick, kTick}).time, 30s);
}

TEST(Figures, AStreamsFillAndDrainDoNotWidenItsInterval) {
  // A window of 25 on a link that takes a second for each message.
  std::vector<Segment> segments{{10, Seconds(0)},  {10, Seconds(0)},  {10, Seconds(6)},
                                {10, Seconds(10)}, {10, Seconds(10)}, {10, Seconds(34)}};
  device::join_ends(segments);
  EXPECT_EQ(sum_of(segments).iterations, 60U);
  EXPECT_EQ(segments.size(), 3U);
  EXPECT_NEAR(margin_of(segments).value(), 0, 1e-9);

  std::vector<Segment> all_in_the_window{{10, Seconds(0)}, {10, Seconds(0)}, {1, Seconds(21)}};
  device::join_ends(all_in_the_window);
  EXPECT_FALSE(margin_of(all_in_the_window));
}

TEST(Figures, TotalsStayRightPast32BitsAndOverDays) {
  const auto traffic_in = [](const Spec& spec, std::uint64_t count) {
    return workload::count_traffic(spec, {1s, {count}}, count);
  };
  const std::uint64_t half = std::uint64_t{1} << 32U;
  const Spec stream = test::spec_of("-t put_bw -s 8");
  Totals totals{.time = 57h};
  add_traffic(totals, traffic_in(stream, 2 * half));
  Record record;
  set_figures(record, stream, totals);
  EXPECT_EQ(record.bytes, 16 * half);
  EXPECT_NEAR(record.messages_per_s.value(), 41861.28, 0.01);

  const Spec ping_pong = test::spec_of("-t put_lat -s 4G -T 1");
  EXPECT_EQ(traffic_in(ping_pong, 3).messages, 6U);
  EXPECT_EQ(traffic_in(ping_pong, 3).bytes, 6 * half);
  EXPECT_THROW(traffic_in(ping_pong, half), std::runtime_error);
}

TEST(Figures, AStretchOfFewStepsOfACoarseClockIsNeverUnderstated) {
  const std::vector<kernel::Report> still(1);
  EXPECT_GE(device::combine(still, {1ns, 1ns, 1us}).time, 1us);
}

}  // namespace
}  // namespace perftest::run
