// One result from several: of ranks, of pairs, or of the rounds of --repeat.
#pragma once

#include <span>
#include <vector>

#include "core/result.h"
#include "core/statistics.h"

namespace perftest::run {

// The shares of a collective row, by rank, each with its own time and no totals. `time` is what
// they took together.
Result pool_ranks(std::span<const Result> shares, const std::vector<HostInfo>& hosts, Seconds time);

// If any is not ok, that one's verdict. Under --multi-pair the first has the time of all together;
// otherwise the times add up.
Result pool_pairs(std::span<const Result> pairs);

// One result of each round, whose figures have their distributions.
class Rounds {
 public:
  void add(Result round);

  // False once a round has not been ok.
  bool wants_more() const { return segments_.size() == added_; }

  // The interval is now that of the mean of the rounds.
  Result finish();

 private:
  Result sum_;
  std::vector<Segment> segments_;
  std::size_t added_ = 0;
};

}  // namespace perftest::run
