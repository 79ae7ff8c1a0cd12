// The results of one --all-pairs row as a matrix, in inline SVG.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "saved/document.h"

namespace perftest::saved {

// With more ranks than this, a cell stands for a block of pairs and shows the slowest of them.
inline constexpr std::size_t kMostCellsAcross = 64;

// There is at least one row, and each is one of all pairs.
std::string draw_heat_map(std::span<const Row* const> rows, const ByRank& hosts);

}  // namespace perftest::saved
