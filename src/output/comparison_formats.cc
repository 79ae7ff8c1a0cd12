#include "output/comparison_formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/settings.h"
#include "core/metric.h"
#include "core/record_json.h"
#include "core/text.h"
#include "output/grid.h"

namespace perftest::output {
namespace {

std::string side_cell(const Record* row) {
  if (row == nullptr) return "-";
  const std::optional<Headline> headline = headline_of(*row);
  return headline ? format_headline(*headline) : std::string(name_of(row->status));
}

Grid grid_of_verdicts(const analysis::Comparison& comparison) {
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
  for (const analysis::ComparedRow& compared : comparison.rows) {
    const Record& row = compared.subject();
    const std::optional<analysis::Ratio>& ratio = compared.judgement.ratio;
    grid.lines.push_back({row.test, row.transport, analysis::spell_size(row),
                          analysis::spell_variant(row.name, analysis::settings_of(row)),
                          side_cell(compared.match.before), side_cell(compared.match.after),
                          ratio ? fmt::format("{:.3f}", ratio->value) : "",
                          ratio ? fmt::format("{:.3f}-{:.3f}", ratio->low, ratio->high) : "",
                          std::string(name_of(compared.judgement.change)), compared.remark});
  }
  return grid;
}

Grid grid_of_differences(const analysis::Comparison& comparison) {
  const auto cell = [](const std::string& text) { return text.empty() ? "-" : text; };
  Grid grid{{{"system"}, {"old"}, {"new"}}};
  for (const analysis::Difference& difference : comparison.differences) {
    grid.lines.push_back({difference.topic, cell(difference.before), cell(difference.after)});
  }
  return grid;
}

std::string count_changes(const analysis::Comparison& comparison) {
  std::vector<std::string> parts;
  for (const auto& [change, count] : comparison.counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(change)));
  }
  return fmt::format("{} (tolerance {:g}%)", parts.empty() ? "no rows" : join(parts, ", "),
                     100 * comparison.tolerance);
}

// A paragraph, or nothing.
std::string drift_warning(const analysis::Comparison& comparison) {
  const bool judged_on_one_round = std::any_of(
      comparison.rows.begin(), comparison.rows.end(), [](const analysis::ComparedRow& row) {
        return row.judgement.ratio && row.judgement.change != analysis::Change::same &&
               (row.match.before->rounds.value_or(1) < 2 ||
                row.match.after->rounds.value_or(1) < 2);
      });
  if (!judged_on_one_round) return {};
  return "\nThe interval of a single round leaves out drift between runs; use --repeat 5 for "
         "both.\n";
}

std::string origin_of(const Document& document) {
  return analysis::join_present({document.file, document.system.started});
}

Json side_as_json(const Record& row, const Document& document) {
  Json side;
  side["index"] = &row - document.records.data();
  side["status"] = name_of(row.status);
  if (!row.reason.empty()) side["reason"] = row.reason;
  if (const std::optional<Headline> headline = headline_of(row)) {
    side["metric"] = key_of(headline->metric);
    side["value"] = headline->value;
    if (const std::optional<Range>& interval = headline->interval) {
      side["low"] = interval->low;
      side["high"] = interval->high;
    }
  }
  return side;
}

Json row_as_json(const analysis::ComparedRow& compared, const analysis::Comparison& comparison) {
  const Record& row = compared.subject();
  Json object;
  object["name"] = row.name;
  object["test"] = row.test;
  if (!row.transport.empty()) object["transport"] = row.transport;
  if (row.size) object["size"] = *row.size;
  if (!row.ranks.empty()) object["ranks"] = row.ranks;
  object["settings"] = analysis::spell_settings(analysis::settings_of(row));
  object["verdict"] = name_of(compared.judgement.change);
  if (const std::optional<analysis::Ratio>& ratio = compared.judgement.ratio) {
    object["ratio"] = ratio->value;
    object["ratio_low"] = ratio->low;
    if (std::isfinite(ratio->high)) object["ratio_high"] = ratio->high;
  }
  if (!compared.remark.empty()) object["remark"] = compared.remark;
  const analysis::Match& match = compared.match;
  if (match.before != nullptr) object["old"] = side_as_json(*match.before, comparison.before);
  if (match.after != nullptr) object["new"] = side_as_json(*match.after, comparison.after);
  return object;
}

}  // namespace

std::string comparison_as_table(const analysis::Comparison& comparison) {
  std::string text =
      fmt::format("old: {}\nnew: {}\n", origin_of(comparison.before), origin_of(comparison.after));
  if (!comparison.differences.empty()) text += '\n' + grid_of_differences(comparison).as_text();
  if (!comparison.rows.empty()) text += '\n' + grid_of_verdicts(comparison).as_text();
  return fmt::format("{}{}\n{}\n", text, drift_warning(comparison), count_changes(comparison));
}

std::string comparison_as_markdown(const analysis::Comparison& comparison) {
  std::string text = fmt::format("**{}**\n\n- old: {}\n- new: {}\n", count_changes(comparison),
                                 escape_markdown(origin_of(comparison.before)),
                                 escape_markdown(origin_of(comparison.after)));
  if (!comparison.rows.empty()) text += '\n' + grid_of_verdicts(comparison).as_markdown();
  if (!comparison.differences.empty()) text += '\n' + grid_of_differences(comparison).as_markdown();
  return text + drift_warning(comparison);
}

std::string comparison_as_json(const analysis::Comparison& comparison) {
  Json root{{"old", comparison.before.file},
            {"new", comparison.after.file},
            {"tolerance", comparison.tolerance},
            {"regression", comparison.has_regression()},
            {"counts", Json::object()},
            {"system_differences", Json::array()},
            {"rows", Json::array()}};
  for (const auto& [change, count] : comparison.counts) {
    root["counts"][std::string(name_of(change))] = count;
  }
  for (const analysis::Difference& difference : comparison.differences) {
    root["system_differences"].push_back(
        {{"topic", difference.topic}, {"old", difference.before}, {"new", difference.after}});
  }
  for (const analysis::ComparedRow& row : comparison.rows) {
    root["rows"].push_back(row_as_json(row, comparison));
  }
  return to_indented_text(root);
}

}  // namespace perftest::output
