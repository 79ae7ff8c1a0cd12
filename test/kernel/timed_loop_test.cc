#include "kernel/timed_loop.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "device/cpu/group.h"
#include "kernel/one_at_a_time.h"
#include "kernel/sender.h"

namespace perftest::kernel {
namespace {

constexpr std::uint64_t kShortestSample = 100;

// A sender whose clock moves only when a step moves it.
struct SteppedGroup : cpu::Group {
  const std::uint64_t* ticks = nullptr;

  std::uint64_t now() const { return *ticks; }
};

struct IdlePort {
  struct Request {};

  static Status test(const auto&... /*arguments*/) { return Status::ok; }
  static bool progress(const auto&... /*arguments*/) { return false; }
  static Status send_token(const auto&... /*arguments*/) { return Status::ok; }
  static Status receive_token(const auto&... /*arguments*/) { return Status::ok; }
};

struct StepScript {
  std::vector<std::uint64_t> ticks;  // that each step takes
  std::uint64_t slots = 1;
  std::uint64_t permit_steps = 0;  // if not zero, the host admits so many at a time
  std::uint64_t stop = 0;
};

struct LoopLog final : SenderControl {
  explicit LoopLog(StepScript its_script) : script(std::move(its_script)) {}

  Permit ask(Position position) override {
    asks.emplace_back(position.index, steps.size(), histograms.front().iterations);
    return {position.index + script.permit_steps, script.ticks.size()};
  }

  StepScript script;
  Status status = Status::ok;
  // The source of each step, and whether it ended the stretch.
  std::vector<std::pair<std::uint64_t, bool>> steps;
  // The iteration that the sender asked for, and how many it had then taken and recorded.
  std::vector<std::tuple<std::uint64_t, std::size_t, std::uint64_t>> asks;
  std::vector<Histogram> histograms{1};
  TimeMarks marks{};
};

Job job_for(LoopLog& log, Report& report) {
  Job job;
  job.stop = &log.script.stop;
  job.reports = &report;
  job.marks = &log.marks;
  job.histograms = log.histograms.data();
  job.histogram_count = 1;
  job.sample_ticks = kShortestSample;
  job.checkpoint_ticks = 10 * kShortestSample;
  job.stretch.count = log.script.ticks.size();
  job.stretch.last = true;
  job.slicing.first.stride = 64;
  job.slicing.first.slots = log.script.slots;
  return job;
}

template <Loop kLoop>
void run_loop(LoopLog& log) {
  Report report;
  SenderControl* const control = &log;
  Job job = job_for(log, report);
  if (log.script.permit_steps > 0) job.controls = &control;

  std::uint64_t ticks = 0;
  SteppedGroup group;
  group.ticks = &ticks;
  std::vector<IdlePort::Request> requests(request_count(job.outstanding, job.fc_window));
  Sender<SteppedGroup, IdlePort> sender(group, {}, job, 0, requests.data());
  log.status = timed_loop<kLoop>(sender, [&](const Cursor& cursor, bool ends) {
    ticks += log.script.ticks.at(log.steps.size());
    log.steps.emplace_back(cursor.outgoing().local, ends);
    return Status::ok;
  });
}

TEST(TimedLoop, TimesEachSlowIterationAlone) {
  LoopLog log({{200, 900, 100, 300}});
  run_loop<Loop::of_latencies>(log);
  const Histogram& histogram = log.histograms.front();
  EXPECT_EQ(histogram.samples, 4U);
  EXPECT_EQ(histogram.ticks, 1500U);
  EXPECT_EQ(histogram.min >> Histogram::kFractionBits, 100U);
  EXPECT_EQ(histogram.max >> Histogram::kFractionBits, 900U);
}

TEST(TimedLoop, TimesQuickIterationsInGroupsThatDouble) {
  LoopLog log({std::vector<std::uint64_t>(1 + 2 + 4 + 8 + 8 + 1, 20)});
  run_loop<Loop::of_latencies>(log);
  EXPECT_EQ(log.histograms.front().samples, 6U);
  EXPECT_EQ(log.histograms.front().iterations, 24U);
}

TEST(TimedLoop, ReadsTheStopWordBetweenSlowIterations) {
  LoopLog log({.ticks = std::vector<std::uint64_t>(1000, 2 * kShortestSample), .stop = 1});
  run_loop<Loop::of_latencies>(log);
  EXPECT_EQ(log.status, Status::stopped);
  EXPECT_THAT(log.steps, testing::SizeIs(5));
}

RC_GTEST_PROP(TimedLoop, TheLoopOfLatenciesRecordsWhatTheGeneralLoopDoes, ()) {
  const auto step_ticks = rc::gen::inRange<std::uint64_t>(1, 4 * kShortestSample);
  const StepScript script{
      *rc::gen::nonEmpty(rc::gen::container<std::vector<std::uint64_t>>(step_ticks)),
      *rc::gen::inRange<std::uint64_t>(1, 5), *rc::gen::inRange<std::uint64_t>(0, 20)};
  LoopLog latencies(script);
  LoopLog general(script);
  run_loop<Loop::of_latencies>(latencies);
  run_loop<Loop::without_bidir>(general);

  RC_ASSERT(latencies.steps.size() == script.ticks.size());
  RC_ASSERT(latencies.steps == general.steps);
  RC_ASSERT(latencies.asks == general.asks);
  RC_ASSERT(latencies.histograms.front().samples == general.histograms.front().samples);
  RC_ASSERT(
      std::ranges::equal(latencies.histograms.front().buckets, general.histograms.front().buckets));
  RC_ASSERT(std::ranges::equal(
      latencies.marks.marks, general.marks.marks, [](const auto& left, const auto& right) {
        return left.iterations == right.iterations && left.ticks == right.ticks;
      }));
}

struct GetLog {
  std::uint64_t late_every = 1;  // every so many gets, one does not finish inside its call
  std::uint64_t gets = 0;
  std::uint64_t gets_in_bursts = 0;
  std::uint64_t overlapping_gets = 0;
  int tests_to_complete = 0;
};

struct BurstingPort : IdlePort {
  GetLog* log = nullptr;

  Status get(const auto&... /*arguments*/) const {
    if (log->tests_to_complete > 0) ++log->overlapping_gets;
    if (++log->gets % log->late_every == 0) log->tests_to_complete = 3;
    return Status::ok;
  }

  Status get_burst(const auto& /*group*/, Transfer /*transfer*/, Request& /*request*/,
                   std::uint32_t& left) const {
    for (; left > 0; --left) {
      ++log->gets_in_bursts;
      PERF_TRY(get());
      if (log->tests_to_complete > 0) break;
    }
    return Status::ok;
  }

  Status test(const auto&... /*arguments*/) const {
    if (log->tests_to_complete > 0) --log->tests_to_complete;
    return log->tests_to_complete > 0 ? Status::pending : Status::ok;
  }
};

RC_GTEST_PROP(TimedLoop, GetsInBurstsAreCountedExactlyAndNeverOverlap, ()) {
  GetLog gets{.late_every = *rc::gen::inRange<std::uint64_t>(1, 12)};
  const std::uint64_t count = *rc::gen::inRange<std::uint64_t>(4, 200);
  LoopLog log({.ticks = std::vector<std::uint64_t>(count)});
  Report report;
  const Job job = job_for(log, report);
  // The clock stands still, so each sample is twice as long as the one before.
  const std::uint64_t ticks = 0;
  SteppedGroup group;
  group.ticks = &ticks;
  std::vector<IdlePort::Request> requests(request_count(job.outstanding, job.fc_window));
  Sender<SteppedGroup, BurstingPort> sender(group, {{}, &gets}, job, 0, requests.data());

  RC_ASSERT(one_at_a_time<Command::get>(sender) == Status::ok);
  RC_ASSERT(gets.gets == count);
  RC_ASSERT(report.completed == count);
  RC_ASSERT(gets.gets_in_bursts > 0U);
  RC_ASSERT(gets.overlapping_gets == 0U);
}

}  // namespace
}  // namespace perftest::kernel
