// Two documents, judged row by row.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "saved/systems.h"
#include "saved/verdict.h"

namespace perftest::saved {

struct ComparedRow {
  Match match;
  Judgement judgement;
  std::string remark;  // a reason, a changed path and the like

  // The side that says best what ran.
  const Row& subject() const;
};

// Points into both documents.
struct Comparison {
  const Document& before;
  const Document& after;
  double tolerance;
  bool strict = false;  // a row that was ok must be measured again
  std::vector<ComparedRow> rows{};
  std::vector<Difference> differences{};
  std::map<Verdict, std::size_t> counts{};  // of the verdicts that occur

  bool has_regression() const;
  bool has_comparable_rows() const;
};

Comparison compare(const Document& before, const Document& after, double tolerance,
                   bool strict = false);

std::string comparison_as_table(const Comparison& comparison);
std::string comparison_as_markdown(const Comparison& comparison);
std::string comparison_as_json(const Comparison& comparison);

}  // namespace perftest::saved
