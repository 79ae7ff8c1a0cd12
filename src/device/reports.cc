#include "device/reports.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/errors.h"

namespace perftest::device {
namespace {

// A time of fewer steps of its clock may be more than 1% off.
constexpr int kFewestSteps = 100;

}  // namespace

void throw_if_failed(std::uint32_t sender, const kernel::Report& report,
                     const Connection& connection) {
  const auto status = static_cast<kernel::Status>(report.status);
  if (status == kernel::Status::mismatch) {
    throw wrong_payload(sender, report.bad_iteration, report.bad_offset);
  }
  if (status == kernel::Status::wrong_value) {
    throw std::runtime_error(fmt::format("operation {} of sender {} fetched the wrong value, {}",
                                         report.bad_iteration + 1, sender, report.bad_offset));
  }
  if (status == kernel::Status::unsupported) throw Unavailable(connection.refusal());
  if (status == kernel::Status::transport_error) {
    throw std::runtime_error(fmt::format("sender {}: {}", sender, connection.error(sender)));
  }
}

std::runtime_error wrong_payload(std::uint32_t sender, std::uint64_t iteration,
                                 std::uint64_t offset) {
  return std::runtime_error(fmt::format("wrong data from sender {} at offset {} of message {}",
                                        sender, offset, iteration + 1));
}

Seconds wall_time(std::uint64_t ticks, const Clocks& clocks) {
  const Seconds time = clocks.wall_tick * static_cast<double>(std::max<std::uint64_t>(ticks, 1));
  return time < kFewestSteps * clocks.wall_step ? time + clocks.wall_step : time;
}

void ClockCheck::add(Seconds time, const Clocks& clocks, std::uint64_t sample_ticks) {
  time_ += time;
  steps_ += clocks.wall_step;
  // In a shorter stretch, the moments between the readings of the two clocks would count.
  if (sample_ticks == 0 ||
      time < std::chrono::milliseconds(1) + 10 * kFewestSteps * clocks.wall_step)
    return;
  const double rate = static_cast<double>(sample_ticks) / time.count();
  slowest_rate_ = std::min(slowest_rate_, rate);
  fastest_rate_ = std::max(fastest_rate_, rate);
}

void ClockCheck::add_notes(Record& record) const {
  if (time_ < kFewestSteps * steps_) record.add_note(Note::coarse_timer);
  if (fastest_rate_ / slowest_rate_ > 1.05) record.add_note(Note::clock_changed);
}

StretchOutcome combine(std::span<const kernel::Report> reports, const Clocks& clocks) {
  StretchOutcome outcome;
  std::uint64_t start = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t stop = 0;
  for (const kernel::Report& report : reports) {
    start = std::min(start, report.start_wall);
    stop = std::max(stop, report.stop_wall);
    outcome.sender_time += wall_time(report.stop_wall - report.start_wall, clocks);
    outcome.completed.push_back(report.completed);
  }
  outcome.time = wall_time(stop - start, clocks);
  return outcome;
}

std::vector<Segment> cut_at(const kernel::TimeMarks& marks, Seconds time) {
  kernel::TimeMarks::Mark previous = marks.marks[0];
  const std::uint64_t end_ticks = marks.marks[kernel::TimeMarks::kMost].ticks;
  if (end_ticks <= previous.ticks) return {};
  const Seconds tick = time / static_cast<double>(end_ticks - previous.ticks);
  std::vector<Segment> segments;
  for (const kernel::TimeMarks::Mark& mark : marks.marks) {
    if (mark.iterations <= previous.iterations || mark.ticks < previous.ticks) continue;
    segments.push_back({mark.iterations - previous.iterations,
                        tick * static_cast<double>(mark.ticks - previous.ticks)});
    previous = mark;
  }
  return segments;
}

void join_ends(std::vector<Segment>& segments) {
  if (segments.size() < 2) return;
  const Segment all = sum_of(segments);
  const Seconds pace = all.time / static_cast<double>(all.iterations);
  const auto filled =
      std::find_if(segments.begin(), segments.end() - 2, [&](const Segment& segment) {
        return segment.time > pace * static_cast<double>(segment.iterations) / 2;
      });
  segments.back() = sum_of(std::array{sum_of({segments.begin(), filled + 1}), segments.back()});
  segments.erase(segments.begin(), filled + 1);
}

Samples combine(std::span<const kernel::Histogram> histograms, Seconds sender_time) {
  auto sum = std::make_unique<kernel::Histogram>();
  for (const kernel::Histogram& each : histograms) {
    sum->samples += each.samples;
    sum->iterations += each.iterations;
    sum->ticks += each.ticks;
    sum->min = std::min(sum->min, each.min);
    sum->max = std::max(sum->max, each.max);
    for (unsigned bucket = 0; bucket < kernel::Histogram::kBuckets; ++bucket) {
      sum->buckets[bucket] += each.buckets[bucket];
    }
  }
  const Seconds tick = sender_time / static_cast<double>(std::max<std::uint64_t>(sum->ticks, 1));
  return {std::move(sum), tick};
}

Distribution RecentSamples::take(const kernel::Histogram& all, Seconds tick, LatencyKind kind) {
  using kernel::Histogram;
  const double tick_s = tick.count() / (kind == LatencyKind::half_round_trip ? 2 : 1);
  const auto seconds_of = [&](std::uint64_t value) {
    constexpr double kFraction = 1.0 / (1U << Histogram::kFractionBits);
    return tick_s * kFraction * static_cast<double>(value);
  };
  Distribution recent{{},
                      all.samples - std::exchange(samples_, all.samples),
                      tick_s * static_cast<double>(all.ticks - std::exchange(ticks_, all.ticks))};
  if (recent.samples == 0) return recent;
  buckets_.resize(Histogram::kBuckets);
  const unsigned lowest = Histogram::bucket_of(all.min);
  const unsigned highest = Histogram::bucket_of(all.max);
  for (unsigned bucket = lowest; bucket <= highest; ++bucket) {
    const std::uint64_t count = all.buckets[bucket] - buckets_[bucket];
    if (count == 0) continue;
    buckets_[bucket] += count;
    const double seconds = seconds_of(std::clamp(Histogram::value_of(bucket), all.min, all.max));
    recent.values.emplace_back(seconds, count);
    recent.min_s = std::min(recent.min_s, bucket == lowest ? seconds_of(all.min) : seconds);
    recent.max_s = bucket == highest ? seconds_of(all.max) : seconds;
  }
  return recent;
}

Distribution distribution_of(const Samples& samples, LatencyKind kind) {
  return RecentSamples().take(*samples.histogram, samples.tick, kind);
}

}  // namespace perftest::device
