#include "saved/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "saved/headline.h"
#include "saved/settings.h"

namespace perftest::saved {
namespace {

std::string remark_on(const Match& match) {
  std::vector<std::string> remarks;
  for (const auto& [side, row] : {std::pair{"old", match.before}, {"new", match.after}}) {
    if (row != nullptr && !row->reason.empty()) {
      remarks.push_back(fmt::format("{}: {}", side, row->reason));
    }
  }
  if (match.after != nullptr) remarks.push_back(match.after->limit_missed);
  if (match.before != nullptr && match.after != nullptr) {
    const Row& before = *match.before;
    const Row& after = *match.after;
    if (!before.path.empty() && !after.path.empty() && before.path != after.path) {
      remarks.push_back(fmt::format("path was {}, is {}", before.path, after.path));
    }
    const std::optional<Headline> was = headline_of(before);
    const std::optional<Headline> is = headline_of(after);
    if (was && is && (!was->interval || !is->interval)) remarks.emplace_back("no interval");
  }
  return join_present(remarks, "; ");
}

}  // namespace

const Row& ComparedRow::subject() const {
  if (match.before == nullptr) return *match.after;
  const bool old_says_more =
      match.after == nullptr || (match.before->is_ok() && !match.after->is_ok());
  return old_says_more ? *match.before : *match.after;
}

bool Comparison::has_regression() const {
  const auto is_lost = [](const ComparedRow& row) {
    const auto& [was, is] = row.match;
    return was != nullptr && was->is_ok() && (is == nullptr || !is->is_ok());
  };
  return counts.contains(Verdict::worse) || counts.contains(Verdict::failed) ||
         (strict && std::ranges::any_of(rows, is_lost));
}

bool Comparison::has_comparable_rows() const {
  return has_regression() || counts.contains(Verdict::better) || counts.contains(Verdict::same) ||
         counts.contains(Verdict::inconclusive);
}

Comparison compare(const Document& before, const Document& after, double tolerance, bool strict) {
  Comparison comparison{before, after, tolerance, strict};
  for (const Match& match : match_rows(before.rows, after.rows)) {
    comparison.rows.push_back({match, judge(match, tolerance), remark_on(match)});
    ++comparison.counts[comparison.rows.back().judgement.verdict];
  }
  comparison.differences = system_differences(before, after);
  return comparison;
}

}  // namespace perftest::saved
