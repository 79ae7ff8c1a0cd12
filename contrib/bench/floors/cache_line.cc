// Prints half the round trip, in microseconds, of a ping-pong between two processes with one cache
// line each way.
#include <atomic>

#include "floor.h"

namespace {

// Apart by two lines, since a CPU may fetch them in pairs.
struct Lines {
  alignas(128) std::atomic<std::uint64_t> ping;
  alignas(128) std::atomic<std::uint64_t> pong;
};

template <bool kServes>
double play(Lines& lines, std::uint64_t iterations) {
  auto& out = kServes ? lines.ping : lines.pong;
  const auto& in = kServes ? lines.pong : lines.ping;
  std::uint64_t played = 0;
  return floors::seconds_each(iterations, [&](std::uint64_t count) {
    const std::uint64_t last = played + count;
    for (std::uint64_t turn = played + 1; turn <= last; ++turn) {
      if (kServes) out.store(turn, std::memory_order_release);
      while (in.load(std::memory_order_acquire) != turn) {
      }
      if (!kServes) out.store(turn, std::memory_order_release);
    }
    played = last;
  });
}

}  // namespace

int main(int argc, char** argv) {
  using namespace floors;
  require(argc == 4, "usage: cache_line CPU_A CPU_B ITERATIONS");
  const std::uint64_t iterations = number(argv[3]);
  auto& lines = *static_cast<Lines*>(map(sizeof(Lines), MAP_SHARED));
  run_pair(
      number(argv[1]), number(argv[2]), [&] { print(play<true>(lines, iterations) * 1e6 / 2); },
      [&] { play<false>(lines, iterations); });
}
