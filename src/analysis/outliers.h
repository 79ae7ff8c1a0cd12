// Finds the slow links and ranks among the results of an --all-pairs row.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/record.h"

namespace perftest::analysis {

struct Outliers {
  std::vector<std::size_t> slow;  // the places of the results that are to be noted `outlier`
  std::vector<Verdict> verdicts;
};

// `hosts` is by rank. Pairs inside a host and pairs between hosts are judged apart.
Outliers find_outliers(std::span<const Record> pairs, std::span<const HostInfo> hosts);

}  // namespace perftest::analysis
