#include "run/schedule.h"

#include <cstddef>

namespace perftest::run {

Round halves(int ranks) {
  Round round;
  for (int rank = 0; rank < ranks / 2; ++rank) round.push_back({rank, rank + ranks / 2});
  return round;
}

std::vector<Round> ring(int ranks) {
  std::vector<Round> rounds(ranks % 2 == 0 ? 2 : 3);
  for (int rank = 0; rank < ranks; ++rank) {
    const bool closes_odd_ring = ranks % 2 == 1 && rank == ranks - 1;
    rounds[closes_odd_ring ? 2 : static_cast<std::size_t>(rank % 2)].push_back(
        {rank, (rank + 1) % ranks});
  }
  return rounds;
}

int meeting_count(int ranks) { return ranks % 2 == 0 ? ranks - 1 : ranks; }

// Among an odd number of ranks, those meet whose sum is the round's number, modulo their count. The
// one that this leaves over meets the last rank, if that makes the number even.
Round meetings(int ranks, int round) {
  const int odd = meeting_count(ranks);
  Round pairs;
  for (int rank = 0; rank < odd; ++rank) {
    const int other = (round - rank + odd) % odd;
    if (rank < other) pairs.push_back({rank, other});
    if (rank == other && odd < ranks) pairs.push_back({rank, odd});
  }
  return pairs;
}

}  // namespace perftest::run
