// Pairs the rows of two documents by what ran.
#pragma once

#include <span>
#include <vector>

#include "saved/document.h"

namespace perftest::saved {

// One of the two is null for a row that the other document lacks.
struct Match {
  const Row* before = nullptr;
  const Row* after = nullptr;
};

// Has every row once: in the order of `after`, and then those that only `before` has. Rows with
// equal settings pair by name, then in order. What a row that is not ok never resolved matches
// anything.
std::vector<Match> match_rows(std::span<const Row> before, std::span<const Row> after);

}  // namespace perftest::saved
