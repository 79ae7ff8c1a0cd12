// Which ranks and CPUs carry the background traffic of --load.
#pragma once

#include <string>
#include <vector>

#include "run/schedule.h"

namespace perftest::run {

struct LoadPlan {
  std::vector<Assignment> groups;  // all run at once, and may have ranks in common
  std::string pattern;             // "pair", "pairs", "incast", or the test of all these ranks
  std::vector<int> ranks;
  bool shares_cpus = false;  // with the row
};

// `idle` is the row's result without the load, which has the row's ranks and their CPUs. The load
// goes among the other ranks if there are two or more, and otherwise among the row's own.
LoadPlan plan_load(const Spec& load, const Record& idle, const std::vector<HostInfo>& hosts,
                   const host::NetworkChoice& network);

// Has the members yield their CPUs while they wait, and the result say that they were shared.
void mark_as_crowded(Assignment& assignment);

}  // namespace perftest::run
