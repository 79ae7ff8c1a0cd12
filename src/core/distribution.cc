#include "core/distribution.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace perftest {

void Distribution::pool(const Distribution& other) {
  constexpr double kAlike = 1.0005;  // values within this ratio are merged, to bound the memory
  std::vector<std::pair<double, std::uint64_t>> all;
  std::merge(values.begin(), values.end(), other.values.begin(), other.values.end(),
             std::back_inserter(all));
  values.clear();
  for (const auto& [seconds, count] : all) {
    if (values.empty() || seconds > values.back().first * kAlike) values.emplace_back(seconds, 0);
    values.back().second += count;
  }
  samples += other.samples;
  sum_s += other.sum_s;
  min_s = std::min(min_s, other.min_s);
  max_s = std::max(max_s, other.max_s);
}

std::uint64_t Distribution::iterations() const {
  std::uint64_t sum = 0;
  for (const auto& [seconds, count] : values) sum += count;
  return sum;
}

Seconds Distribution::percentile(double fraction) const {
  const double rank = std::ceil(static_cast<double>(iterations()) * fraction - 1e-6);
  std::uint64_t below = 0;
  for (const auto& [seconds, count] : values) {
    below += count;
    if (static_cast<double>(below) >= rank) return Seconds(seconds);
  }
  return Seconds(max_s);
}

}  // namespace perftest
