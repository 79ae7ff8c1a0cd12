#include "backend/jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace perftest::backend {
namespace {

// A sample costs about 15 ns. In a stream that must not show; where each operation's own latency
// is the point, it is worth a few percent to time everything that crosses a network singly.
constexpr std::chrono::nanoseconds kShortestStreamSample{4000};
constexpr std::chrono::nanoseconds kShortestLatencySample{500};

}  // namespace

kernel::Job make_job(const Assignment& assignment, std::uint32_t sender,
                     const kernel::Stretch& stretch, Seconds tick) {
  const Spec& spec = assignment.spec;
  kernel::Job job;
  job.pattern = spec.test->pattern;
  job.role = assignment.role;
  job.check_all = spec.verify == Verify::all;
  job.fence = spec.fence;
  job.quiet_each = spec.quiet_each;
  job.yields = assignment.yields;
  job.senders = spec.senders;
  job.outstanding = spec.outstanding;
  job.fc_window = spec.fc_window.value();
  job.sample_ticks = static_cast<std::uint64_t>(
      (job.pattern == Pattern::stream ? kShortestStreamSample : kShortestLatencySample) / tick);
  job.stretch = stretch;
  job.slice = assignment.layout.slice(assignment.role, sender);
  return job;
}

void throw_if_failed(kernel::Status status, std::uint32_t sender, const kernel::Report& report,
                     const transport::Connection& connection) {
  if (status == kernel::Status::mismatch) {
    throw wrong_payload(sender, report.bad_iteration, report.bad_offset);
  }
  if (status == kernel::Status::transport_error) {
    throw std::runtime_error(fmt::format("sender {}: {}", sender, connection.error(sender)));
  }
}

std::runtime_error wrong_payload(std::uint32_t sender, std::uint64_t iteration,
                                 std::uint64_t offset) {
  return std::runtime_error(fmt::format("wrong data from sender {} at offset {} of message {}",
                                        sender, offset, iteration + 1));
}

StretchOutcome combine(std::span<const kernel::Report> reports, Seconds tick) {
  StretchOutcome outcome;
  std::uint64_t start = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t stop = 0;
  for (const kernel::Report& report : reports) {
    start = std::min(start, report.start_ticks);
    stop = std::max(stop, report.stop_ticks);
    outcome.completed.push_back(report.completed);
  }
  // A coarse clock may not have moved at all, and a rate must stay finite.
  outcome.time = tick * static_cast<double>(std::max<std::uint64_t>(stop - start, 1));
  return outcome;
}

Samples combine(std::span<const kernel::Histogram> histograms, Seconds tick) {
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
  return {std::move(sum), tick};
}

}  // namespace perftest::backend
