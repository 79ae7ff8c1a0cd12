#include "output/matrix.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/text.h"

namespace perftest::output {
namespace {

constexpr std::size_t kMostRanksShown = 32;
constexpr std::size_t kMostFailuresShown = 10;

std::string grid_of(const Outcome& outcome, std::size_t ranks, Metric metric, double median) {
  // All cells are in the unit that suits the median.
  const std::string example = format_metric(metric, median);
  const double unit = std::pow(1000.0, std::round(std::log10(median / std::stod(example)) / 3));
  std::vector<std::string> cells(ranks * ranks, ". ");
  for (const Result& result : outcome.results) {
    std::string& cell = cells[static_cast<std::size_t>(result.ranks.at(0)) * ranks +
                              static_cast<std::size_t>(result.ranks.at(1))];
    if (!result.figures) {
      cell = result.status == RowStatus::failed ? "fail " : "skip ";
      continue;
    }
    const double value = headline_of(result) / unit;
    cell = fmt::format("{:.{}f}{}", value,
                       value < 0.9995  ? 3
                       : value < 9.995 ? 2
                       : value < 99.95 ? 1
                                       : 0,
                       result.notes.contains(Note::outlier) ? '*' : ' ');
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

std::string matrix_of(const Outcome& outcome) {
  std::size_t ranks = 0;
  std::vector<double> figures;
  std::string failures;
  std::size_t failed = 0;
  for (const Result& result : outcome.results) {
    ranks = std::max(ranks, static_cast<std::size_t>(std::ranges::max(result.ranks)) + 1);
    if (result.figures) {
      figures.push_back(headline_of(result));
    } else if (++failed <= kMostFailuresShown) {
      failures += fmt::format("  {} to {}: {}: {}\n", result.ranks.at(0), result.ranks.at(1),
                              name_of(result.status), printable(result.reason));
    }
  }
  if (failed > kMostFailuresShown)
    failures += fmt::format("  and {} more\n", failed - kMostFailuresShown);
  if (figures.empty()) return failures;

  std::ranges::sort(figures);
  const Metric metric = metric_of(outcome.results.front().spec);
  const double median = figures[figures.size() / 2];
  std::string text =
      ranks <= kMostRanksShown && median > 0 ? grid_of(outcome, ranks, metric, median) : "";
  text += fmt::format("  {} results: min {}, median {}, max {}\n", figures.size(),
                      format_metric(metric, figures.front()), format_metric(metric, median),
                      format_metric(metric, figures.back()));
  for (const Verdict& verdict : outcome.verdicts) text += "  " + printable(verdict.text) + '\n';
  const auto unstable = std::ranges::count_if(
      outcome.results, [](const Result& result) { return result.notes.contains(Note::unstable); });
  if (unstable > 0)
    text += fmt::format(
        "  {} of them unstable, which can hide a slow link; try --duration or --repeat\n",
        unstable);
  if (outcome.verdicts.empty() && failed == 0)
    text += figures.size() < 4 ? "  too few pairs to judge\n" : "  no link or rank stands out\n";
  return text + failures;
}

}  // namespace perftest::output
