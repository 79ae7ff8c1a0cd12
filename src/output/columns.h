// The columns of the table for people.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/result.h"

namespace perftest::output {

enum class Align : std::uint8_t { left, right };

struct Column {
  std::string title;
  Align align;
  std::size_t width;
  std::string (*cell)(const Result&);
};

// Each leaves out the columns that would say the same dull thing in all of these planned rows.
std::vector<Column> setting_columns(std::span<const Result> rows);
// Their cells are for results that have figures.
std::vector<Column> figure_columns(std::span<const Result> rows);

}  // namespace perftest::output
