// A comparison for people: on a terminal, or as Markdown.
#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "saved/comparison.h"
#include "saved/grid.h"
#include "saved/headline.h"
#include "saved/settings.h"

namespace perftest::saved {
namespace {

std::string side_cell(const Row* row) {
  if (row == nullptr) return "-";
  const std::optional<Headline> headline = headline_of(*row);
  return headline ? format_headline(*headline) : row->status;
}

Grid grid_of_verdicts(const Comparison& comparison) {
  Grid grid{{{"test"},
             {"via"},
             {"size", true},
             {"settings"},
             {"old", true},
             {"new", true},
             {"new/old", true},
             {"95% range", true},
             {"verdict"},
             {"remark"}}};
  for (const ComparedRow& compared : comparison.rows) {
    const Row& row = compared.subject();
    const std::optional<Ratio>& ratio = compared.judgement.ratio;
    grid.lines.push_back({row.test, row.transport, spell_size(row),
                          spell_variant(row.name, row.settings), side_cell(compared.match.before),
                          side_cell(compared.match.after),
                          ratio ? fmt::format("{:.3f}", ratio->value) : "",
                          ratio ? fmt::format("{:.3f}-{:.3f}", ratio->low, ratio->high) : "",
                          std::string(name_of(compared.judgement.verdict)), compared.remark});
  }
  return grid;
}

Grid grid_of_differences(const Comparison& comparison) {
  const auto cell = [](const std::string& text) { return text.empty() ? "-" : text; };
  Grid grid{{{"system"}, {"old"}, {"new"}}};
  for (const Difference& difference : comparison.differences) {
    grid.lines.push_back({difference.topic, cell(difference.before), cell(difference.after)});
  }
  return grid;
}

std::string tally(const Comparison& comparison) {
  std::vector<std::string> parts;
  for (const auto& [verdict, count] : comparison.counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  return fmt::format("{} (tolerance {:g}%)", parts.empty() ? "no rows" : join(parts, ", "),
                     100 * comparison.tolerance);
}

// A paragraph, or nothing.
std::string drift_warning(const Comparison& comparison) {
  const bool judged_on_one_round =
      std::any_of(comparison.rows.begin(), comparison.rows.end(), [](const ComparedRow& row) {
        return row.judgement.ratio && row.judgement.verdict != Verdict::same &&
               (row.match.before->rounds < 2 || row.match.after->rounds < 2);
      });
  if (!judged_on_one_round) return {};
  return "\nThe interval of a single round leaves out drift between runs; use --repeat 5 for "
         "both.\n";
}

std::string origin_of(const Document& document) {
  return join_present({document.file, document.started});
}

}  // namespace

std::string comparison_as_table(const Comparison& comparison) {
  std::string text =
      fmt::format("old: {}\nnew: {}\n", origin_of(comparison.before), origin_of(comparison.after));
  if (!comparison.differences.empty()) text += '\n' + grid_of_differences(comparison).as_text();
  if (!comparison.rows.empty()) text += '\n' + grid_of_verdicts(comparison).as_text();
  return fmt::format("{}{}\n{}\n", text, drift_warning(comparison), tally(comparison));
}

std::string comparison_as_markdown(const Comparison& comparison) {
  std::string text = fmt::format("**{}**\n\n- old: {}\n- new: {}\n", tally(comparison),
                                 escape_markdown(origin_of(comparison.before)),
                                 escape_markdown(origin_of(comparison.after)));
  if (!comparison.rows.empty()) text += '\n' + grid_of_verdicts(comparison).as_markdown();
  if (!comparison.differences.empty()) text += '\n' + grid_of_differences(comparison).as_markdown();
  return text + drift_warning(comparison);
}

}  // namespace perftest::saved
