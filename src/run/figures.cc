#include "run/figures.h"

#include <algorithm>
#include <cmath>

namespace perftest::run {
namespace {

using kernel::Histogram;

// The value that at least `fraction` of the iterations do not exceed.
std::uint64_t percentile(const Histogram& histogram, double fraction) {
  const auto rank = static_cast<std::uint64_t>(
      std::ceil(static_cast<double>(histogram.iterations) * fraction - 1e-6));
  std::uint64_t below = 0;
  for (unsigned bucket = 0; bucket < Histogram::kBuckets; ++bucket) {
    below += histogram.buckets[bucket];
    if (below >= rank) return std::clamp(Histogram::value_of(bucket), histogram.min, histogram.max);
  }
  return histogram.max;
}

}  // namespace

void add_stretch(Figures& figures, const Spec& spec, const backend::StretchOutcome& outcome) {
  const std::uint64_t directions = spec.test->pattern == Pattern::ping_pong ? 2 : 1;
  const std::uint64_t by_all =
      *std::min_element(outcome.completed.begin(), outcome.completed.end());
  std::uint64_t operations = 0;
  for (std::uint32_t sender = 0; sender < outcome.completed.size(); ++sender) {
    operations += outcome.completed[sender];
    figures.bytes += directions * outcome.completed[sender] * share_bytes(spec, sender);
  }
  figures.iterations += by_all;
  figures.messages += directions * (spec.split ? by_all : operations);
  figures.time += outcome.time;
}

Latency summarise(const backend::Samples& samples, LatencyKind kind) {
  const Histogram& histogram = *samples.histogram;
  const Seconds tick = kind == LatencyKind::half_round_trip ? samples.tick / 2 : samples.tick;
  const auto time_of = [&](std::uint64_t value) {
    return tick * std::ldexp(static_cast<double>(value), -int{Histogram::kFractionBits});
  };
  Latency latency;
  latency.samples = histogram.samples;
  latency.min = time_of(histogram.min);
  latency.p50 = time_of(percentile(histogram, 0.5));
  latency.p90 = time_of(percentile(histogram, 0.9));
  latency.p99 = time_of(percentile(histogram, 0.99));
  latency.p999 = time_of(percentile(histogram, 0.999));
  latency.mean =
      tick * (static_cast<double>(histogram.ticks) / static_cast<double>(histogram.iterations));
  // Samples are rounded down, the mean is not.
  latency.max = std::max(time_of(histogram.max), latency.mean);
  return latency;
}

}  // namespace perftest::run
