#include "output/matrix.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/metric.h"
#include "core/text.h"

namespace perftest::output {
namespace {

constexpr std::size_t kMostRanksShown = 32;
constexpr std::size_t kMostFailuresShown = 10;

std::string grid_of(const RowResults& results, std::size_t ranks, Metric metric, double median) {
  // All cells are in the unit that suits the median.
  const std::string example = format_figure(metric, median);
  const double unit = std::pow(1000.0, std::round(std::log10(median / std::stod(example)) / 3));
  std::vector<std::string> cells(ranks * ranks, ". ");
  for (const Record& record : results.records) {
    std::string& cell = cells[static_cast<std::size_t>(record.ranks.at(0)) * ranks +
                              static_cast<std::size_t>(record.ranks.at(1))];
    const std::optional<Headline> headline = headline_of(record);
    if (!headline) {
      cell = record.status == RowStatus::failed ? "fail " : "skip ";
      continue;
    }
    const double value = headline->value / unit;
    cell = fmt::format("{:.{}f}{}", value,
                       value < 0.9995  ? 3
                       : value < 9.995 ? 2
                       : value < 99.95 ? 1
                                       : 0,
                       record.has_note(Note::outlier) ? '*' : ' ');
  }

  std::string text = fmt::format("  {}{}, from the rank at the left to the rank above\n  {:>4}",
                                 metric == Metric::latency ? "mean latency in " : "",
                                 example.substr(example.find(' ') + 1), "");
  for (std::size_t to = 0; to < ranks; ++to) text += fmt::format(" {:>5} ", to);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (i % ranks == 0) text = trim_end(std::move(text)) + fmt::format("\n  {:>4}", i / ranks);
    text += fmt::format(" {:>6}", cells[i]);
  }
  return trim_end(text) + '\n';
}

}  // namespace

std::string matrix_of(const RowResults& results) {
  std::size_t ranks = 0;
  std::vector<double> figures;
  Metric metric = Metric::bandwidth;
  std::string failures;
  std::size_t failed = 0;
  for (const Record& record : results.records) {
    ranks = std::max(ranks, static_cast<std::size_t>(std::ranges::max(record.ranks)) + 1);
    if (const std::optional<Headline> headline = headline_of(record)) {
      figures.push_back(headline->value);
      metric = headline->metric;
    } else if (++failed <= kMostFailuresShown) {
      failures += fmt::format("  {} to {}: {}: {}\n", record.ranks.at(0), record.ranks.at(1),
                              name_of(record.status), printable(record.reason));
    }
  }
  if (failed > kMostFailuresShown)
    failures += fmt::format("  and {} more\n", failed - kMostFailuresShown);
  if (figures.empty()) return failures;

  std::ranges::sort(figures);
  const double median = figures[figures.size() / 2];
  std::string text = ranks <= kMostRanksShown ? grid_of(results, ranks, metric, median) : "";
  text += fmt::format("  {} results: min {}, median {}, max {}\n", figures.size(),
                      format_figure(metric, figures.front()), format_figure(metric, median),
                      format_figure(metric, figures.back()));
  for (const Verdict& verdict : results.verdicts) text += "  " + printable(verdict.text) + '\n';
  const auto noted = [&](Note note) {
    return std::ranges::count_if(results.records,
                                 [note](const Record& record) { return record.has_note(note); });
  };
  const auto unstable = noted(Note::unstable);
  if (unstable > 0)
    text += fmt::format(
        "  {} of them unstable, which can hide a slow link; try --duration or --repeat\n",
        unstable);
  if (results.records.size() < ranks * (ranks - 1)) {
    text += "  not every pair has a result\n";
  } else if (noted(Note::interrupted) > 0) {
    text += "  the row was cut short, so a slow link or rank may have gone unnamed\n";
  } else if (results.verdicts.empty() && noted(Note::outlier) == 0 && failed == 0) {
    text += figures.size() < 4 ? "  too few pairs to judge\n" : "  no link or rank stands out\n";
  }
  return text + failures;
}

}  // namespace perftest::output
