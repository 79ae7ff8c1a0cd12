// Two runs, judged row by row. docs/results.md gives the rule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/matching.h"
#include "analysis/systems.h"
#include "core/document.h"

namespace perftest::analysis {

// What has become of a row from the old run to the new.
enum class Change : std::uint8_t {
  worse,
  failed,  // the row was ok
  better,
  same,
  inconclusive,
  fixed,       // the row was not ok, and now is
  unmeasured,  // any other row without a figure on both sides
  only_old,
  only_new,
};

std::string_view name_of(Change change);

// The new figure over the old, with its 95% range. `high` may be infinite.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;
};

struct Judgement {
  Change change;
  std::optional<Ratio> ratio{};
};

// `tolerance` is a fraction of the old figure.
Judgement judge(const Match& match, double tolerance);

struct ComparedRow {
  Match match;
  Judgement judgement;
  std::string remark;  // a reason, a changed path and the like

  // The side that says best what ran.
  const Record& subject() const;
};

// Points into both documents.
struct Comparison {
  const Document& before;
  const Document& after;
  double tolerance;
  bool strict = false;  // a row that was ok must be measured again
  std::vector<ComparedRow> rows{};
  std::vector<Difference> differences{};
  std::map<Change, std::size_t> counts{};  // of the changes that occur

  bool has_regression() const;
  bool has_comparable_rows() const;
};

Comparison compare(const Document& before, const Document& after, double tolerance,
                   bool strict = false);

}  // namespace perftest::analysis
