#include "run/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace perftest::run {

void require_count(const device::StretchOutcome& outcome, std::uint64_t count) {
  for (const std::uint64_t completed : outcome.completed) {
    if (completed != count) {
      throw std::runtime_error(
          fmt::format("a sender completed {} of {} iterations", completed, count));
    }
  }
}

void add_checked(std::uint64_t& sum, std::uint64_t count, std::uint64_t each) {
  std::uint64_t product = 0;
  if (__builtin_mul_overflow(count, each, &product) || __builtin_add_overflow(sum, product, &sum)) {
    throw std::runtime_error("the totals no longer fit into 64 bits; run for less long");
  }
}

void add_totals(Figures& sum, const Figures& more) {
  add_checked(sum.messages, more.messages);
  add_checked(sum.bytes, more.bytes);
  sum.distribution.pool(more.distribution);
}

void add_stretch(Figures& figures, const Spec& spec, const device::StretchOutcome& outcome) {
  const std::uint64_t directions = spec.pattern == Pattern::ping_pong || spec.bidir ? 2 : 1;
  const std::uint64_t by_all =
      *std::min_element(outcome.completed.begin(), outcome.completed.end());
  for (std::uint32_t sender = 0; sender < outcome.completed.size(); ++sender) {
    if (!spec.split) add_checked(figures.messages, outcome.completed[sender], directions);
    add_checked(figures.bytes, outcome.completed[sender], directions * share_bytes(spec, sender));
  }
  if (spec.split) add_checked(figures.messages, by_all, directions);
  add_checked(figures.iterations, by_all);
  figures.time += outcome.time;
}

Distribution distribution_of(const device::Samples& samples, LatencyKind kind) {
  using kernel::Histogram;
  const Histogram& histogram = *samples.histogram;
  const double tick_s = samples.tick.count() / (kind == LatencyKind::half_round_trip ? 2 : 1);
  const auto seconds_of = [&](std::uint64_t value) {
    return tick_s * std::ldexp(static_cast<double>(value), -int{Histogram::kFractionBits});
  };
  Distribution distribution{{},
                            histogram.samples,
                            tick_s * static_cast<double>(histogram.ticks),
                            seconds_of(histogram.min),
                            seconds_of(histogram.max)};
  for (unsigned bucket = 0; bucket < Histogram::kBuckets; ++bucket) {
    if (histogram.buckets[bucket] == 0) continue;
    distribution.values.emplace_back(
        seconds_of(std::clamp(Histogram::value_of(bucket), histogram.min, histogram.max)),
        histogram.buckets[bucket]);
  }
  return distribution;
}

Latency summarise(const Distribution& distribution, const Spec& spec) {
  if (distribution.values.empty()) return {};
  Latency latency;
  latency.samples = distribution.samples;
  latency.min = Seconds(distribution.min_s);
  latency.p50 = distribution.percentile(0.5);
  latency.p90 = distribution.percentile(0.9);
  latency.p99 = distribution.percentile(0.99);
  latency.p999 = distribution.percentile(0.999);
  latency.chosen = distribution.percentile(spec.percentile.value_or(50) / 100);
  latency.mean = Seconds(distribution.sum_s / static_cast<double>(distribution.iterations()));
  // Samples are rounded down, the mean is not.
  latency.max = std::max(Seconds(distribution.max_s), latency.mean);
  return latency;
}

}  // namespace perftest::run
