#include "saved/headline.h"

#include <fmt/format.h>

#include <algorithm>

namespace perftest::saved {
namespace {

std::pair<Metric, std::optional<double>> leading_figure(const Row& row) {
  if (row.test == "fma_chains") return {Metric::flop_rate, row.flop_per_s};
  if (row.test != "saxpy" && row.latency_us && row.latency_us->kind != "issue_interval") {
    return {Metric::latency, row.latency_us->mean};
  }
  if (row.test != "saxpy" && row.size_bytes == 0) return {Metric::message_rate, row.messages_per_s};
  return {Metric::bandwidth, row.bandwidth_bytes_per_s};
}

}  // namespace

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
  return format_metric(metric, metric == Metric::latency ? value * 1e-6 : value);
}

std::optional<Headline> headline_of(const Row& row) {
  if (!row.is_ok() || !row.is_timed()) return {};
  const auto [metric, value] = leading_figure(row);
  if (!value || !is_plausible(*value)) return {};
  return Headline{metric, *value,
                  row.interval_metric == key_of(metric) ? row.interval : std::nullopt};
}

std::string format_headline(const Headline& headline) {
  std::string text = format_figure(headline.metric, headline.value);
  if (!headline.interval) return text;
  const double side =
      std::max(headline.value - headline.interval->low, headline.interval->high - headline.value);
  if (side >= 10 * headline.value) return text + " ±>999%";
  return fmt::format("{} ±{:.1f}%", text, 100 * side / headline.value);
}

}  // namespace perftest::saved
