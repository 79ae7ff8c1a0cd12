#include "core/metric.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/record.h"
#include "core/units.h"

namespace perftest {
namespace {

std::optional<double> figure_of(const Record& record, Metric metric) {
  switch (metric) {
    case Metric::bandwidth: return record.bandwidth_bytes_per_s;
    case Metric::message_rate: return record.messages_per_s;
    case Metric::flop_rate: return record.flop_per_s;
    case Metric::latency: return record.latency_us.value().mean;
  }
  return {};
}

}  // namespace

std::string_view key_of(Metric metric) {
  switch (metric) {
    case Metric::bandwidth: return "bandwidth_bytes_per_s";
    case Metric::message_rate: return "messages_per_s";
    case Metric::flop_rate: return "flop_per_s";
    case Metric::latency: return "latency_us.mean";
  }
  return {};
}

std::optional<Metric> find_metric(std::string_view key) {
  for (const Metric metric :
       {Metric::latency, Metric::bandwidth, Metric::message_rate, Metric::flop_rate}) {
    if (key_of(metric) == key) return metric;
  }
  return {};
}

std::string_view title_of(Metric metric) {
  switch (metric) {
    case Metric::latency: return "mean latency";
    case Metric::bandwidth: return "bandwidth";
    case Metric::message_rate: return "message rate";
    case Metric::flop_rate: return "arithmetic rate";
  }
  return {};
}

std::string format_figure(Metric metric, double value) {
  switch (metric) {
    case Metric::bandwidth: return format_bandwidth(value);
    case Metric::message_rate: return format_rate(value);
    case Metric::flop_rate: return format_flop_rate(value);
    case Metric::latency: return format_time(Seconds(value * 1e-6));
  }
  return {};
}

Metric metric_of(const Record& record) {
  if (record.flop_per_s && !record.bandwidth_bytes_per_s) return Metric::flop_rate;
  if (record.latency_us && record.latency_us->kind != name_of(LatencyKind::issue_interval)) {
    return Metric::latency;
  }
  return record.size == 0U && record.messages_per_s ? Metric::message_rate : Metric::bandwidth;
}

bool is_judged_by_speed(const Record& record) { return record.values.empty(); }

std::optional<Headline> headline_of(const Record& record) {
  if (!record.is_ok() || !is_judged_by_speed(record)) return {};
  const Metric metric = metric_of(record);
  const std::optional<double> value = figure_of(record, metric);
  if (!value || !is_plausible(*value)) return {};
  Headline headline{metric, *value, {}};
  if (record.interval && record.interval->metric == key_of(metric)) {
    headline.interval = Range{record.interval->low, record.interval->high};
  }
  return headline;
}

std::string format_headline(const Headline& headline) {
  std::string text = format_figure(headline.metric, headline.value);
  if (!headline.interval) return text;
  const double side =
      std::max(headline.value - headline.interval->low, headline.interval->high - headline.value);
  if (side >= 10 * headline.value) return text + " ±>999%";
  return fmt::format("{} ±{:.1f}%", text, 100 * side / headline.value);
}

}  // namespace perftest
