// The report's sections on rows over time and under load.
#include <fmt/format.h>

#include "analysis/settings.h"
#include "output/html/charts.h"
#include "output/html/sections.h"
#include "output/series_text.h"

namespace perftest::output::html {
namespace {

constexpr std::size_t kMostRowsPlotted = 32;

// A card for each row for which `draw` gives a plot and a caption.
template <class Draw>
std::string plot_rows(Documents documents, std::string_view introduction, Draw draw) {
  std::string html;
  std::size_t rows = 0;
  for (const Document& document : documents) {
    for (const Record& row : document.records) {
      const auto [plot, caption] = draw(row, rows < kMostRowsPlotted);
      if (caption.empty() || ++rows > kMostRowsPlotted) continue;
      html += frame(
          subject_of(row),
          analysis::join_present({label_among(documents, document), row.transport, caption}, "; "),
          plot);
    }
  }
  if (rows == 0) return {};
  html = fmt::format("<p>{}</p><div class='plots'>\n{}</div>", introduction, html);
  if (rows > kMostRowsPlotted)
    html += fmt::format("<p>Plots left out: {}.</p>", rows - kMostRowsPlotted);
  return html;
}

Strip strip_of_latencies(std::string label, const LatencyFigures& us) {
  return {std::move(label),
          {us.min, us.max},
          {{"p50", us.p50}, {"mean", us.mean}, {"p99", us.p99}},
          "p99 " + format_figure(Metric::latency, us.p99)};
}

}  // namespace

std::string series_section(Documents documents) {
  return plot_rows(documents,
                   "A step is one point of --every. The axis of the figures is logarithmic.",
                   [](const Record& row, bool is_plotted) -> std::pair<std::string, std::string> {
                     const std::optional<Metric> metric = find_metric(row.series_metric);
                     if (!metric || row.series.empty()) return {};
                     const std::string status(row.is_ok() ? "" : name_of(row.status));
                     return {is_plotted ? draw_series(*metric, row.series) : "",
                             analysis::join_present({status, series_summary(row)}, "; ")};
                   });
}

std::string load_section(Documents documents) {
  return plot_rows(
      documents, "A bar runs from the quickest sample to the slowest, on a logarithmic axis.",
      [](const Record& row, bool /*is_plotted*/) -> std::pair<std::string, std::string> {
        if (!row.load || !row.load->figures || !row.latency_us) return {};
        const std::array strips{strip_of_latencies("idle", row.load->figures->idle),
                                strip_of_latencies("under load", *row.latency_us)};
        return {draw_strips(Metric::latency, strips),
                analysis::join_present(load_summary(row), "; ")};
      });
}

}  // namespace perftest::output::html
