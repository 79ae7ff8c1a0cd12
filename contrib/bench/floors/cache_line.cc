// Prints half the round trip, in microseconds, of a ping-pong between two processes with one cache
// line each way. A last argument changes the form of the wait.
#include <atomic>
#include <string_view>

#include "floor.h"

namespace {

// Apart by two lines, since a CPU may fetch them in pairs.
struct Lines {
  alignas(128) std::atomic<std::uint64_t> ping;
  alignas(128) std::atomic<std::uint64_t> pong;
};

struct Wait {
  bool calls;        // the wait calls an empty function between two polls
  bool has_barrier;  // a speculation barrier keeps the processor from starting on the answer early
};

[[gnu::noinline]] void do_nothing() { asm volatile(""); }

template <Wait kWait>
void await(const std::atomic<std::uint64_t>& word, std::uint64_t turn) {
  while (word.load(std::memory_order_acquire) != turn) {
    if (kWait.calls) do_nothing();
  }
  if (!kWait.has_barrier) return;
#if defined(__x86_64__)
  asm volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
  asm volatile("isb" ::: "memory");
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

template <bool kServes, Wait kWait>
double play(Lines& lines, std::uint64_t iterations) {
  auto& out = kServes ? lines.ping : lines.pong;
  const auto& in = kServes ? lines.pong : lines.ping;
  std::uint64_t played = 0;
  return floors::seconds_each(iterations, [&](std::uint64_t count) {
    const std::uint64_t last = played + count;
    for (std::uint64_t turn = played + 1; turn <= last; ++turn) {
      if (kServes) out.store(turn, std::memory_order_release);
      await<kWait>(in, turn);
      if (!kServes) out.store(turn, std::memory_order_release);
    }
    played = last;
  });
}

template <Wait kWait>
void measure(char** argv) {
  using namespace floors;
  const std::uint64_t iterations = number(argv[3]);
  auto& lines = *static_cast<Lines*>(map(sizeof(Lines), MAP_SHARED));
  run_pair(
      number(argv[1]), number(argv[2]),
      [&] { print(play<true, kWait>(lines, iterations) * 1e6 / 2); },
      [&] { play<false, kWait>(lines, iterations); });
}

}  // namespace

int main(int argc, char** argv) {
  const char* const usage =
      "usage: cache_line CPU_A CPU_B ITERATIONS [plain | barrier | call | call-and-barrier]";
  floors::require(argc == 4 || argc == 5, usage);
  const std::string_view wait = argc == 5 ? argv[4] : "plain";
  if (wait == "plain") {
    measure<Wait{.calls = false, .has_barrier = false}>(argv);
  } else if (wait == "barrier") {
    measure<Wait{.calls = false, .has_barrier = true}>(argv);
  } else if (wait == "call") {
    measure<Wait{.calls = true, .has_barrier = false}>(argv);
  } else {
    floors::require(wait == "call-and-barrier", usage);
    measure<Wait{.calls = true, .has_barrier = true}>(argv);
  }
}
