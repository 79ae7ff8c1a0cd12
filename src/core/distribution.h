// Latencies in a form that does not depend on a clock, so that those of several runs can be pooled.
#pragma once

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "core/units.h"

namespace perftest {

struct Distribution {
  // Seconds, ascending, each with the number of iterations that took about that long.
  std::vector<std::pair<double, std::uint64_t>> values;
  std::uint64_t samples = 0;  // clock readings
  double sum_s = 0;
  double min_s = std::numeric_limits<double>::max();
  double max_s = 0;

  void pool(const Distribution& other);

  std::uint64_t iterations() const;
  // The value that at least `fraction` of the iterations do not exceed.
  Seconds percentile(double fraction) const;
};

}  // namespace perftest
