// Which ranks work together, and when.
#pragma once

#include <vector>

namespace perftest::run {

struct Pair {
  int initiator;
  int target;
};

// Pairs that have no rank in common.
using Round = std::vector<Pair>;

// Rank i with rank i + N/2.
Round halves(int ranks);

// Each rank towards the next, in two or three rounds.
std::vector<Round> ring(int ranks);

// Every pair meets once in rounds 0 to meeting_count() - 1, the lower rank first.
int meeting_count(int ranks);
Round meetings(int ranks, int round);

}  // namespace perftest::run
