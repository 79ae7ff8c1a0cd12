#include "output/series_text.h"

#include <fmt/format.h>

#include "core/series.h"
#include "core/text.h"

namespace perftest::output {
namespace {

Metric metric_of_series(const Record& row) {
  return find_metric(row.series_metric).value_or(Metric::bandwidth);
}

std::string span_of(const Record& row, const Point& point) {
  return format_span(point.start_s, point.start_s + point.seconds, row.every_s.value_or(1));
}

std::string ranks_of_load(const Load::Figures& load) {
  std::vector<std::string> ranks;
  ranks.reserve(load.ranks.size());
  for (const int rank : load.ranks) ranks.push_back(std::to_string(rank));
  return fmt::format("{} of rank{} {}", load.pattern, ranks.size() > 1 ? "s" : "",
                     list_names(ranks, 4));
}

}  // namespace

std::string point_line(const Record& row, const Point& point) {
  const Metric metric = metric_of_series(row);
  std::string line =
      fmt::format("  {:>20}  {:>10}", span_of(row, point), format_figure(metric, point.value));
  if (metric == Metric::bandwidth && !row.transport.empty()) {
    line += fmt::format("  {:>10}", format_bit_rate(point.value));
  }
  if (const std::optional<Percentiles>& us = point.percentiles) {
    line += fmt::format("  p50 {:>8}  p99 {:>8}  max {:>8}", format_figure(metric, us->p50),
                        format_figure(metric, us->p99), format_figure(metric, us->max));
  }
  if (point.worst) line += "  worst " + format_figure(metric, *point.worst);
  if (row.is_one_of_all_pairs()) line += fmt::format("  rank {} to {}", row.ranks[0], row.ranks[1]);
  return line;
}

std::string series_summary(const Record& row) {
  if (row.series.empty()) return {};
  const Metric metric = metric_of_series(row);
  const Point& worst = worst_point_of(row.series, metric);
  return fmt::format(
      "the worst {} in {} was {}, {} {}", title_of(metric),
      format_time(Seconds(std::min(row.every_s.value_or(worst.seconds), worst.seconds))),
      format_figure(metric, worst.worst.value_or(worst.value)), worst.worst ? "inside" : "from",
      span_of(row, worst));
}

std::vector<std::string> load_summary(const Record& row) {
  if (!row.load || !row.load->figures) return {};
  const Load::Figures& load = *row.load->figures;
  const auto time = [](double us) { return format_figure(Metric::latency, us); };
  const std::string idle_rate = metric_of(row) == Metric::bandwidth
                                    ? format_bandwidth(load.idle_bandwidth_bytes_per_s) + ", "
                                    : "";
  return {
      printable(fmt::format("load: {} by '{}', {}{}", format_bandwidth(load.bandwidth_bytes_per_s),
                            row.load->options, ranks_of_load(load),
                            load.shares_cpus ? ", on CPUs that it shares with the row" : "")),
      fmt::format("idle: {}lat mean {}, p99 {}; slowdown: {:.2f}x of the mean, {:.2f}x of p99",
                  idle_rate, time(load.idle.mean), time(load.idle.p99), load.slowdown_mean,
                  load.slowdown_p99)};
}

}  // namespace perftest::output
