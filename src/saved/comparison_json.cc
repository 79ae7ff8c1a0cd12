// A comparison for scripts.
#include <cmath>

#include "output/record.h"
#include "saved/comparison.h"
#include "saved/headline.h"
#include "saved/settings.h"

namespace perftest::saved {
namespace {

output::Json side_record(const Row& row, const Document& document) {
  output::Json side;
  side["index"] = &row - document.rows.data();
  side["status"] = row.status;
  if (!row.reason.empty()) side["reason"] = row.reason;
  if (const std::optional<Headline> headline = headline_of(row)) {
    side["metric"] = key_of(headline->metric);
    side["value"] = headline->value;
    if (const std::optional<Interval>& interval = headline->interval) {
      side["low"] = interval->low;
      side["high"] = interval->high;
    }
  }
  return side;
}

output::Json verdict_record(const ComparedRow& compared, const Comparison& comparison) {
  const Row& row = compared.subject();
  output::Json record;
  record["name"] = row.name;
  record["test"] = row.test;
  if (!row.transport.empty()) record["transport"] = row.transport;
  if (row.size_bytes) record["size"] = *row.size_bytes;
  if (!row.ranks.empty()) record["ranks"] = row.ranks;
  record["settings"] = spell_settings(row.settings);
  record["verdict"] = name_of(compared.judgement.verdict);
  if (const std::optional<Ratio>& ratio = compared.judgement.ratio) {
    record["ratio"] = ratio->value;
    record["ratio_low"] = ratio->low;
    if (std::isfinite(ratio->high)) record["ratio_high"] = ratio->high;
  }
  if (!compared.remark.empty()) record["remark"] = compared.remark;
  const Match& match = compared.match;
  if (match.before != nullptr) record["old"] = side_record(*match.before, comparison.before);
  if (match.after != nullptr) record["new"] = side_record(*match.after, comparison.after);
  return record;
}

}  // namespace

std::string comparison_as_json(const Comparison& comparison) {
  output::Json root{
      {"old", comparison.before.file},     {"new", comparison.after.file},
      {"tolerance", comparison.tolerance}, {"regression", comparison.has_regression()},
      {"counts", output::Json::object()},  {"system_differences", output::Json::array()},
      {"rows", output::Json::array()}};
  for (const auto& [verdict, count] : comparison.counts) {
    root["counts"][std::string(name_of(verdict))] = count;
  }
  for (const Difference& difference : comparison.differences) {
    root["system_differences"].push_back(
        {{"topic", difference.topic}, {"old", difference.before}, {"new", difference.after}});
  }
  for (const ComparedRow& row : comparison.rows) {
    root["rows"].push_back(verdict_record(row, comparison));
  }
  return output::to_text(root);
}

}  // namespace perftest::saved
