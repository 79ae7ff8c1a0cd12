// What was counted and timed in a row, in a form that adds up over ranks, pairs and rounds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/distribution.h"
#include "core/record.h"
#include "core/units.h"

namespace perftest {

// A stretch is a number of iterations between one start of the clock and its stop.
struct StretchPlan {
  std::uint64_t count = 0;
  bool last = false;  // whether the stretch ends the timed run
};

// How one rank spent the timed run of a collective.
struct RankTimes {
  Seconds whole{};  // the calls, and the barriers and checks between them
  Seconds in_calls{};
  Seconds off_cpu{};
  // The least time for a call, among calls that ran back to back in warm-up.
  std::optional<Seconds> unhindered_call{};
};

// docs/method.md defines each of these.
struct Totals {
  std::uint64_t warmup_iterations = 0;
  std::uint64_t iterations = 0;
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
  double flops = 0;
  Seconds time{};
  Distribution latencies{};
  std::optional<double> margin{};       // see margin_of()
  std::vector<RankFigure> per_rank{};   // where several ranks are timed at once
  std::vector<RankTimes> rank_times{};  // of a collective: a member's own, or all by rank
};

// What was counted in one point of a series: by one member of a group, or by all together.
struct PointTotals {
  Seconds start{};   // since the start of the timed run
  Seconds length{};  // zero from a member that has counted nothing but latencies
  Seconds time{};    // that the traffic took, if this member is the one to say
  // A message that spans several points counts in each by its share.
  double bytes = 0;
  double messages = 0;
  double flops = 0;
  Distribution latencies{};
};

// What --load adds to a row's totals.
struct LoadTotals {
  Totals idle;
  double load_bytes = 0;  // moved by the load, at its mean rate, in the row's time
  std::string pattern{};
  std::vector<int> ranks{};
  bool shares_cpus = false;
};

// A Record that has no figures yet, and the totals that they will be worked out from.
struct Measurement {
  Record record;
  std::optional<Totals> totals{};    // none if the row is not ok, or this rank holds no clock
  std::vector<std::string> lanes{};  // of the Path, whose description the record has so far
  bool has_fresh_workers = true;     // in each round of --repeat; only rank 0 knows
  std::optional<LoadTotals> load{};  // likewise
};

// Adds `count` times `each`. Throws if the sum does not fit into 64 bits.
void add_checked(std::uint64_t& sum, std::uint64_t count, std::uint64_t each = 1);

// Adds the messages, bytes, flops and latencies of `more`. Throws like add_checked().
void add_traffic(Totals& sum, const Totals& more);

}  // namespace perftest
