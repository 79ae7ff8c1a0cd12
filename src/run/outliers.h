// Finding the slow links and ranks among the results of --all-pairs.
#pragma once

#include <vector>

#include "core/result.h"

namespace perftest::run {

// Notes the slow results `outlier`, and adds the verdicts. `hosts` is by rank.
void judge_pairs(Outcome& outcome, const std::vector<HostInfo>& hosts);

}  // namespace perftest::run
