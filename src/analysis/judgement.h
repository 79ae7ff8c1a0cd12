// The verdict on one row's speed. docs/comparing.md gives the rules.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "analysis/estimates.h"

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

// Why a row is inconclusive.
enum class Doubt : std::uint8_t {
  disturbed,
  one_run,   // a side has no measure of the drift between processes
  noise,     // the range is too wide, or lies across the tolerance
  few_pairs  // the same under --ab
};

// The new figure over the old, with its 95% range. `high` may be infinite.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;
};

// A side's figure, from so many runs.
struct SideFigure {
  Headline figure;
  std::size_t runs = 1;
};

struct Judgement {
  Change change;
  std::optional<Ratio> ratio{};
  std::optional<Doubt> doubt{};
  bool may_be_chance = false;  // would be worse or better, were it the only row
  std::array<std::optional<SideFigure>, 2> sides{};  // the old and the new
  // For each of those, the pairs in which its time over the other's was twice the ratio's, or more.
  std::array<std::size_t, 2> wild_pairs{};
};

// --ab judges only after so many pairs, and once more if its budget ends between two of them.
inline constexpr auto kPlannedLooks =
    std::to_array<std::size_t>({5, 10, 20, 40, 80, 160, 320, 640});

struct Judge {
  Estimator estimator;
  double tolerance;
  std::size_t rows = 1;  // that are judged together, and share the risk of a false alarm

  // Each side has one or more results, all with a gated figure of the same metric.
  Judgement of_runs(Records before, Records after) const;
  // The same, where before[i] and after[i] ran next to each other in random order.
  Judgement of_pairs(Records before, Records after) const;
};

}  // namespace perftest::analysis
