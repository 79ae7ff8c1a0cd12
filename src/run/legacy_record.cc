#include "run/legacy_record.h"

#include <cmath>

namespace perftest::run {
namespace {

double in_us(Seconds time) { return time.count() * 1e6; }

void add_figures(Record& record, const Result& result, const Figures& figures) {
  const Spec& spec = result.spec;
  const Metric metric = metric_of(spec);
  if (result.rounds > 1) record.rounds = result.rounds;
  record.duration_s.reset();
  record.warmup_iterations = figures.warmup_iterations;
  record.iterations = figures.iterations;
  record.seconds = figures.time.count();
  if (metric == Metric::flop_rate) {
    record.flop_per_s = headline_of(result);
  } else {
    record.bytes = figures.bytes;
    record.bandwidth_bytes_per_s = bandwidth_of(result);
  }
  if (spec.test->has_transport) {
    const Latency& latency = figures.latency;
    record.messages = figures.messages;
    record.messages_per_s = figures.messages_per_s();
    record.latency_us = LatencyFigures{std::string(name_of(spec.latency_kind())),
                                       latency.samples,
                                       in_us(latency.mean),
                                       in_us(latency.min),
                                       in_us(latency.p50),
                                       in_us(latency.p90),
                                       in_us(latency.p99),
                                       in_us(latency.p999),
                                       in_us(latency.max),
                                       spec.percentile,
                                       spec.percentile ? in_us(latency.chosen) : 0};
  }

  const double unit = metric == Metric::latency ? 1e6 : 1;
  if (figures.margin) {
    const double headline = unit * headline_of(result);
    const double factor = std::exp(*figures.margin);
    record.interval = Interval{std::string(key_of(metric)), headline / factor, headline * factor};
  }
  if (const auto& across = figures.across_ranks) {
    record.across_ranks =
        RankSummary{unit * across->min(), unit * across->mean(), unit * across->max(),
                    static_cast<int>(across->slowest), across->hosts.at(across->slowest)};
  }
  record.values = result.greetings;
}

}  // namespace

Record to_record(const Result& result) {
  const Spec& spec = result.spec;
  Record record = record_of(spec);
  if (result.figures) {
    record = record_of(
        spec, {spec.transport, spec.size_bytes, spec.senders, block_threads(spec, kNarrowestWarp),
               spec.blocks, spec.fc_window, spec.channels > 0, spec.disable_p2p});
    record.status = RowStatus::ok;
    add_figures(record, result, *result.figures);
  }
  record.path = result.path;
  record.ranks = result.ranks;
  record.cpus = result.cpus;
  record.gpus = result.gpus;
  for (const Note note : result.notes) record.add_note(note);
  if (!result.figures) mark_not_ok(record, result.status, result.reason);
  return record;
}

}  // namespace perftest::run
