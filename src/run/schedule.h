// Which ranks work together, when, and on which CPUs.
#pragma once

#include <map>
#include <vector>

#include "control/protocol.h"
#include "host/locality.h"

namespace perftest::run {

struct Pair {
  int initiator;
  int target;
};

// Pairs that have no rank in common, and so can run at the same time.
using PairSet = std::vector<Pair>;

// Each rank towards the next, in two or three sets.
std::vector<PairSet> ring(int ranks);

// Every pair meets once in the sets numbered 0 to meeting_count() - 1, the lower rank first.
int meeting_count(int ranks);
PairSet meetings(int ranks, int number);

// Splits a set so that no host has more pairs with other hosts at a time than it has cards.
std::vector<PairSet> take_turns_at_cards(const PairSet& pairs, const Cluster& cluster);

// One group, with its members' parts.
struct Assignment {
  control::GroupInfo group;
  std::vector<control::Part> parts;
  std::map<int, Variables> variables{};  // by rank, in place of the row's
};

// In each of these, ranks go by their place in `hosts`, which need not have all of the job's. Ranks
// that divide a machine's CPUs get those next to the cards that `network` chooses.

Assignment assign_all(const std::vector<HostInfo>& hosts, const host::NetworkChoice& network = {});

// A group for each pair. A rank that is paired with itself runs two threads.
std::vector<Assignment> assign_pairs(const std::vector<HostInfo>& hosts, const PairSet& pairs,
                                     const host::NetworkChoice& network = {});

// A group of one member, which is its own partner.
Assignment assign_to_itself(const HostInfo& host);

// One group, in which rank i is paired with rank i + N/2. With `reverse`, the latter initiates.
Assignment assign_halves(std::vector<HostInfo> hosts, const host::NetworkChoice& network = {},
                         bool reverse = false);

}  // namespace perftest::run
