// The arithmetic behind a series, a load and an open stretch. No clock is read here.
#include "core/series.h"

#include <gmock/gmock.h>

#include "analysis/limits.h"
#include "run/load.h"
#include "run/open_stretch.h"
#include "run/point_merger.h"
#include "support/rows.h"
#include "workload/transfer/point_log.h"
#include "workload/transfer/sender_controls.h"

namespace perftest::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using workload::PointLog;

TEST(Series, ADayOfPointsStaysBoundedAndKeepsItsWorst) {
  Series series(Metric::bandwidth);
  constexpr int kPoints = 86400;
  for (int second = 0; second < kPoints; ++second)
    series.add({1.0 * second, 1, second == 5000 ? 10.0 : 100});
  EXPECT_LE(series.points().size(), Series::kMostPoints);
  double end_s = 0;
  double bytes = 0;
  for (const Point& point : series.points()) {
    EXPECT_EQ(point.start_s, end_s);
    end_s += point.seconds;
    bytes += point.value * point.seconds;
  }
  EXPECT_EQ(end_s, kPoints);
  EXPECT_NEAR(bytes, 100.0 * kPoints - 90, 1e-3);
  const Point& worst = worst_point_of(series.points(), Metric::bandwidth);
  EXPECT_EQ(worst.worst, 10);
  EXPECT_TRUE(worst.start_s <= 5000 && 5000 < worst.start_s + worst.seconds);
}

TEST(SeriesJudge, AMissSaysWhenAndHowBadItGot) {
  analysis::SeriesJudge judge(spec_of("-t put_bw --every 1s --min-bw 50B/s"));
  double start_s = 0;
  for (const double rate : {100, 40, 10, 30, 100, 100, 20}) {
    EXPECT_EQ(judge.add({{start_s++, 1, rate}, rate}).empty(), rate >= 50);
  }
  EXPECT_EQ(judge.misses(),
            "from 1.0 to 4.0 s, the bandwidth, 10.00 B/s, is below --min-bw 50.00 B/s; "
            "from 6.0 to 7.0 s, the bandwidth, 20.00 B/s, is below --min-bw 50.00 B/s");
  for (int i = 0; i < 20000; ++i) judge.add({{start_s++, 1, 100.0 * (i % 2)}, 100.0 * (i % 2)});
  EXPECT_LT(judge.misses().size(), 600U);
  EXPECT_THAT(judge.misses(), HasSubstr("more times, the last at 20005.0 s"));
}

PointLog log_of_one_sender() { return PointLog({1s, {{1000, 1}}, 1, 2s}); }

auto has_bytes(double bytes) { return Field(&PointTotals::bytes, DoubleNear(bytes, 1e-6)); }

TEST(PointLog, MessagesLongerThanAPointGiveAnEvenRate) {
  PointLog log = log_of_one_sender();
  for (unsigned count = 1; count < 4; ++count) log.note_arrivals(0, count * 1.25s, count);
  log.finish(0, 5s, 4);
  EXPECT_THAT(log.take_points(5s), AllOf(testing::SizeIs(5), Each(has_bytes(800))));
}

TEST(PointLog, ABurstOfCompletionsCoversTheTimeSinceTheLast) {
  PointLog log = log_of_one_sender();
  for (unsigned count = 1; count <= 64; ++count) {
    log.note_arrivals(0, 2s * divide_up(count, 32) - 1ns * ((64 - count) % 32), count);
  }
  EXPECT_THAT(log.take_points(4.5s),
              AllOf(testing::SizeIs(4), Each(Field(&PointTotals::bytes, DoubleNear(16000, 0.1)))));
}

TEST(PointLog, AStallShowsAsZerosWhileItLasts) {
  PointLog log = log_of_one_sender();
  for (unsigned count = 1; count <= 10; ++count) log.note_arrivals(0, count * 100ms, count);
  EXPECT_THAT(log.take_points(2.5s), ElementsAre(has_bytes(10000)));
  EXPECT_THAT(log.take_points(5.5s), ElementsAre(has_bytes(0), has_bytes(0)));
}

TEST(PointLog, APacedSenderThatCatchesUpLeavesItsStallEmpty) {
  PointLog log({1s, {{1000, 1}}, 1, 10s, 100ms});
  for (unsigned count = 1; count <= 10; ++count) log.note_arrivals(0, count * 100ms - 1us, count);
  log.note_arrivals(0, 3.5s, 35);
  log.finish(0, 4s, 40);
  const auto bytes = [](auto matcher) { return Field(&PointTotals::bytes, matcher); };
  EXPECT_THAT(log.take_points(4s),
              ElementsAre(bytes(DoubleNear(10000, 1)), bytes(testing::Lt(1000)),
                          bytes(testing::Lt(1000)), bytes(testing::Gt(28000))));
}

TEST(SenderControls, ATargetThatIsAheadOfTheCountWaitsForIt) {
  const Spec spec = spec_of("-t put_bw --verify all --every 1h -F 1");
  workload::Monitor monitor([] {});
  monitor.extend_stretch({4, false});
  workload::SenderControls controls(spec, Role::target, monitor, {});
  controls.open_next_stretch(workload::arrival_rule(spec, Role::target, false), {});
  kernel::SenderControl& control = **controls.start_stretch(4);
  EXPECT_EQ(control.ask({.index = 4}).until, 4U);
  monitor.extend_stretch({9, true});
  const kernel::Permit permit = control.ask({.index = 4});
  EXPECT_GT(permit.until, 4U);
  EXPECT_EQ(permit.count, 9U);
}

TEST(PointMerger, APointWithoutAnAnswerJoinsTheNext) {
  const Spec spec = spec_of("-t put_lat --every 1s");
  run::PointMerger merger(spec, 2);
  const Distribution slow{{{1.5, 1}}, 1, 1.5, 1.5, 1.5};
  merger.add({1, 0, {{0s, 1s, 1s}, {1s, 1s, 1s, 16, 2, 0, slow}}});
  EXPECT_THAT(merger.take(), testing::IsEmpty());
  merger.add({1, 1, {}, true});
  const std::vector<PointFigures> points = merger.take();
  ASSERT_EQ(points.size(), 1U);
  EXPECT_EQ(points[0].point.start_s, 0);
  EXPECT_EQ(points[0].point.seconds, 2);
  EXPECT_EQ(points[0].point.value, 1.5e6);
}

struct OpenRun {
  Seconds length{};
  Seconds paused{};
  std::uint64_t count = 0;
};

// A sender whose rate is `rate_at` a time, but which never passes the extent.
template <class Rate>
OpenRun run_open(const std::string& options, Seconds iteration_time, Rate rate_at) {
  constexpr Seconds kStep = 100us;
  run::StretchExtender extender(spec_of(options), iteration_time);
  OpenRun outcome;
  Seconds next_update{};
  for (double posted = 0;
       !extender.extent().last || posted < static_cast<double>(extender.extent().count);
       outcome.length += kStep) {
    if (outcome.length >= next_update) {
      extender.update(outcome.length, static_cast<std::uint64_t>(posted));
      next_update = outcome.length + extender.wait();
    }
    const auto most =
        static_cast<double>(extender.extent().count - (extender.extent().last ? 0 : 1));
    if (posted >= most) outcome.paused += kStep;
    posted = std::min(posted + rate_at(outcome.length) * kStep.count(), most);
  }
  outcome.count = extender.extent().count;
  return outcome;
}

TEST(StretchExtender, ADipNeitherPausesTheRunNorEndsItEarly) {
  for (const double rate : {50.0, 1e4, 1e8}) {
    const OpenRun outcome =
        run_open("-t tag_bw --every 1s --duration 10s", Seconds(1 / rate),
                 [rate](Seconds time) { return time > 4s && time < 5s ? rate / 10 : rate; });
    EXPECT_EQ(outcome.paused, 0s) << rate;
    EXPECT_NEAR(outcome.length.count(), 10, rate < 100 ? 0.8 : 0.1) << rate;
  }
}

TEST(StretchExtender, AWrongOrMissingEstimateCostsLittle) {
  for (const Seconds iteration_time : {0us, 1us, 100us}) {
    const OpenRun outcome = run_open("-t put_lat --every 1s --duration 5s", iteration_time,
                                     [](Seconds) { return 5e5; });
    EXPECT_LT(outcome.paused, 50ms) << iteration_time.count();
    EXPECT_NEAR(outcome.length.count(), 5, 0.15) << iteration_time.count();
  }
}

TEST(StretchExtender, AStreamWithoutWarmUpIsNotEndedByItsFirstWindow) {
  const OpenRun outcome =
      run_open("-t put_bw --every 1s --duration 700ms", {}, [](Seconds) { return 5e5; });
  EXPECT_NEAR(outcome.length.count(), 0.7, 0.05);
}

TEST(StretchExtender, ACountIsExact) {
  for (const std::uint64_t count : {1U, 2U, 33U, 1234567U}) {
    EXPECT_EQ(run_open("-t tag_bw --every 1s -n " + std::to_string(count), 2us,
                       [](Seconds) { return 5e5; })
                  .count,
              count);
  }
}

run::LoadPlan load_plan(const std::string& load, int ranks, unsigned cpus_of_each) {
  std::vector<HostInfo> hosts(static_cast<std::size_t>(ranks));
  for (int rank = 0; HostInfo & host : hosts) {
    host.rank = rank++;
    host.machine_id = host.memory_domain_id = std::to_string(host.rank);
    for (unsigned cpu = 0; cpu < cpus_of_each; ++cpu) host.cpus.push_back(cpu);
    host.cores = cpus_of_each;
  }
  Record idle;
  idle.ranks = {0, ranks - 1};
  idle.cpus = {{0}, {0}};
  return run::plan_load(spec_of(load), idle, hosts, {});
}

TEST(LoadPlan, KeepsOffTheRowsCpusOrSaysThatItCannot) {
  const run::LoadPlan roomy = load_plan("-t put_bw", 2, 2);
  EXPECT_FALSE(roomy.shares_cpus);
  EXPECT_THAT(roomy.groups.at(0).parts.at(0).cpus.cpus, ElementsAre(1));
  EXPECT_TRUE(load_plan("-t put_bw", 2, 1).shares_cpus);
  EXPECT_FALSE(load_plan("-t put_bw", 4, 1).shares_cpus);
}

TEST(LoadPlan, NoReceiverOfAnIncastHasMoreSendersThanASupervisorTakes) {
  for (const int ranks : {4, 11, 12, 100}) {
    const run::LoadPlan plan = load_plan("-t put_bw", ranks, 16);
    std::map<int, std::size_t> tasks;
    for (const run::Assignment& pair : plan.groups) {
      for (const int rank : pair.group.ranks) ++tasks[rank];
    }
    EXPECT_EQ(std::ssize(tasks), ranks - 2);
    EXPECT_THAT(tasks, Each(testing::Pair(AllOf(testing::Gt(0), testing::Lt(ranks - 1)),
                                          testing::Le(control::kMostLoadTasks))));
  }
}

TEST(OverTimeOptions, RatesAreInBitsBytesOrMessages) {
  EXPECT_EQ(spec_of("-t put_bw --rate 40Mb/s").rate_bytes_per_s, 5e6);
  EXPECT_EQ(spec_of("-t put_bw --rate 5MB/s").rate_bytes_per_s, 5e6);
  for (const std::string rate : {"2000/s", "2k/s", "2kmsg/s", "2kHz"}) {
    EXPECT_EQ(spec_of("-t put_lat --rate " + rate).rate_messages_per_s, 2000) << rate;
  }
  EXPECT_EQ(pace_of(spec_of("-t put_bw -s 1000 -T 4 --rate 1MB/s")), 4ms);
}

TEST(OverTimeOptions, MistakesAreNamed) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"-t put_bw --rate 100M", "40Mb/s (bits), 5MB/s (bytes) or 1000/s"},
           {"-t put_bw --rate 0/s", "above 0"},
           {"-t tag_bw -s 0 --rate 1MB/s", "an empty message"},
           {"-t put_bw -s 1G --rate 1kB/s", "between messages"},
           {"-t put_bw --every 1us", "1ms or more"},
           {"-t put_lat --load put_bw", "such as --load '-t put_bw -s 1M'"},
           {"-t put_lat --load '-t put_bw -n 5'", "-n 5 is not for the load"},
           {"-t put_lat --load '-t put_bw --save x'", "--save x is not for the load"},
           {"-t put_lat --load '-t put_bw --transport mpi'", "starts only once"},
           {"-t put_lat -n 0 --load '-t put_bw'", "never ends"},
           {"node1 -t put_lat --keep-serving", "is for the server"},
           {"--pair -t put_lat --token-file x", "opens no port"},
           {"--client-time 1h", "--keep-serving"}}) {
    EXPECT_THAT(usage_error_of(line), HasSubstr(cause)) << line;
  }
}

}  // namespace
}  // namespace perftest::test
