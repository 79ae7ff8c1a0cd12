// Decides whether a row has changed. docs/results.md gives the rule.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "saved/matching.h"

namespace perftest::saved {

enum class Verdict : std::uint8_t {
  worse,
  failed,  // it was ok
  better,
  same,
  inconclusive,
  fixed,       // it was not ok, and now is
  unmeasured,  // any other row without a figure on both sides
  only_old,
  only_new,
};

std::string_view name_of(Verdict verdict);

// The new figure over the old, and the 95% range of that. `high` may be infinite.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;
};

struct Judgement {
  Verdict verdict;
  std::optional<Ratio> ratio{};
};

// `tolerance` is a fraction of the old figure.
Judgement judge(const Match& match, double tolerance);

}  // namespace perftest::saved
