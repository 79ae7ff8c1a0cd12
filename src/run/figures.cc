#include "run/figures.h"

#include <algorithm>
#include <cmath>

#include "run/straggler.h"

namespace perftest::run {
namespace {

constexpr double kLeastShareOfRate = 0.97;

double mean_latency_us(const Distribution& latencies) {
  if (latencies.values.empty()) return 0;
  return kMicrosecondsPerSecond * (latencies.sum_s / static_cast<double>(latencies.iterations()));
}

LatencyFigures latency_figures(const Spec& spec, const Distribution& latencies) {
  LatencyFigures figures{std::string(name_of(spec.latency_kind()))};
  figures.percentile_rank = spec.percentile;
  if (latencies.values.empty()) return figures;
  const auto percentile = [&](double fraction) {
    return kMicrosecondsPerSecond * latencies.percentile(fraction).count();
  };
  figures.samples = latencies.samples;
  figures.mean = mean_latency_us(latencies);
  figures.min = kMicrosecondsPerSecond * latencies.min_s;
  figures.p50 = percentile(0.5);
  figures.p90 = percentile(0.9);
  figures.p99 = percentile(0.99);
  figures.p999 = percentile(0.999);
  // Samples are rounded down, the mean is not.
  figures.max = std::max(kMicrosecondsPerSecond * latencies.max_s, figures.mean);
  if (spec.percentile) figures.percentile = percentile(*spec.percentile / 100);
  return figures;
}

double sum_of_ranks(const std::vector<RankFigure>& ranks) {
  double sum = 0;
  for (const RankFigure& each : ranks) sum += each.value;
  return sum;
}

RankSummary summary_of_ranks(const std::vector<RankFigure>& ranks, Metric metric) {
  const auto least = std::ranges::min_element(ranks, {}, &RankFigure::value);
  const auto most = std::ranges::max_element(ranks, {}, &RankFigure::value);
  const RankFigure& slowest = metric == Metric::latency ? *most : *least;
  return {least->value, sum_of_ranks(ranks) / static_cast<double>(ranks.size()), most->value,
          slowest.rank, slowest.host};
}

double per_second(std::uint64_t count, const Totals& totals) {
  return static_cast<double>(count) / totals.time.count();
}

void set_collective_figures(Record& record, const Spec& spec, const CollectiveShape& shape,
                            const Totals& totals) {
  const auto ranks = static_cast<int>(totals.per_rank.size());
  const double mean_s = mean_latency_us(totals.latencies) / kMicrosecondsPerSecond;
  if (shape.moves_data() && mean_s > 0) {
    const std::uint64_t total_bytes = shape.total_bytes(spec.size_bytes, ranks);
    const double algorithm_rate = static_cast<double>(total_bytes) / mean_s;
    record.total_size = total_bytes;
    record.algbw_bytes_per_s = algorithm_rate;
    record.busbw_bytes_per_s = algorithm_rate * shape.bus_factor(ranks);
  }
  // Ranks that take turns on a CPU come late by turns, and through no fault of theirs.
  const bool shows_lateness = shape.waits_for_all && !record.has_note(Note::oversubscribed);
  if (const auto found = find_straggler(totals.rank_times, totals.iterations, shows_lateness)) {
    const RankFigure& who = totals.per_rank.at(found->member);
    record.straggler = Straggler{who.rank, who.host, found->share};
  }
}

}  // namespace

double headline_of(const Spec& spec, const Totals& totals) {
  // Ranks that compute do not wait for each other, so each has its own time and their rates add.
  if (!spec.test->has_transport && !totals.per_rank.empty()) return sum_of_ranks(totals.per_rank);
  switch (metric_of(spec)) {
    case Metric::bandwidth: return per_second(totals.bytes, totals);
    case Metric::message_rate: return per_second(totals.messages, totals);
    case Metric::flop_rate: return totals.flops / totals.time.count();
    case Metric::latency: return mean_latency_us(totals.latencies);
  }
  return 0;
}

void set_figures(Record& record, const Spec& spec, const Totals& totals) {
  const Metric metric = metric_of(spec);
  const double headline = headline_of(spec, totals);
  record.status = RowStatus::ok;
  record.duration_s.reset();
  record.warmup_iterations = totals.warmup_iterations;
  record.iterations = totals.iterations;
  record.seconds = totals.time.count();
  if (metric == Metric::flop_rate) {
    record.flop_per_s = headline;
  } else {
    record.bytes = totals.bytes;
    record.bandwidth_bytes_per_s =
        metric == Metric::bandwidth ? headline : per_second(totals.bytes, totals);
  }
  if (spec.test->has_transport) {
    record.messages = totals.messages;
    record.messages_per_s = per_second(totals.messages, totals);
    record.latency_us = latency_figures(spec, totals.latencies);
  }
  if (totals.margin) {
    const double factor = std::exp(*totals.margin);
    record.interval = Interval{std::string(key_of(metric)), headline / factor, headline * factor,
                               std::string(Interval::kRun)};
  }
  const Seconds paced = pace_of(spec) * static_cast<double>(totals.iterations);
  if (spec.is_paced() && paced < kLeastShareOfRate * totals.time) record.add_note(Note::below_rate);
  record.per_rank = totals.per_rank;
  if (spec.test->participants == Participants::all && !totals.per_rank.empty()) {
    record.across_ranks = summary_of_ranks(totals.per_rank, metric);
    if (spec.test->collective) set_collective_figures(record, spec, *spec.test->collective, totals);
  }
}

Load::Figures load_figures(const Spec& spec, const LoadTotals& load, const Totals& loaded) {
  const LatencyFigures idle = latency_figures(spec, load.idle.latencies);
  const LatencyFigures busy = latency_figures(spec, loaded.latencies);
  const auto ratio = [](double later, double earlier) { return earlier > 0 ? later / earlier : 0; };
  return {.idle = idle,
          .idle_bandwidth_bytes_per_s = per_second(load.idle.bytes, load.idle),
          .slowdown_mean = ratio(busy.mean, idle.mean),
          .slowdown_p99 = ratio(busy.p99, idle.p99),
          .bandwidth_bytes_per_s = load.load_bytes / loaded.time.count(),
          .pattern = load.pattern,
          .ranks = load.ranks,
          .shares_cpus = load.shares_cpus};
}

PointFigures point_figures(const Spec& spec, const PointTotals& totals, int ranks) {
  const Metric metric = metric_of(spec);
  const double seconds = totals.time.count();
  PointFigures figures{{totals.start.count(), totals.length.count()}};
  if (metric != Metric::flop_rate) figures.bytes_per_s = totals.bytes / seconds;
  const LatencyFigures us = latency_figures(spec, totals.latencies);
  if (us.mean > 0) figures.latency_us = us;
  if (const auto& shape = spec.test->collective; shape && shape->moves_data() && us.mean > 0) {
    figures.bus_bytes_per_s = static_cast<double>(shape->total_bytes(spec.size_bytes, ranks)) *
                              shape->bus_factor(ranks) * kMicrosecondsPerSecond / us.mean;
  }
  Point& point = figures.point;
  switch (metric) {
    case Metric::bandwidth: point.value = totals.bytes / seconds; break;
    case Metric::message_rate: point.value = totals.messages / seconds; break;
    case Metric::flop_rate: point.value = totals.flops / seconds; break;
    case Metric::latency:
      point.value = us.mean;
      point.percentiles = {totals.latencies.iterations(), us.p50, us.p90, us.p99, us.p999, us.max};
  }
  return figures;
}

}  // namespace perftest::run
