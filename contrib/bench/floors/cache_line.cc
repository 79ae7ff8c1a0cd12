// Prints half the round trip, in microseconds, of a ping-pong between two processes with one cache
// line each way. A last argument changes the wait, for contrib/bench/speculation.
#include <atomic>
#include <string_view>

#include "floor.h"

namespace {

// Apart by two lines, since a CPU may fetch them in pairs.
struct Lines {
  alignas(128) std::atomic<std::uint64_t> ping;
  alignas(128) std::atomic<std::uint64_t> pong;
};

enum class Wait : std::uint8_t {
  plain,           // only polls
  call,            // calls an empty function between two polls
  call_and_fence,  // also keeps the processor from starting on the answer before the wait has ended
};

[[gnu::noinline]] void do_nothing() { asm volatile(""); }

template <Wait kWait>
void await(const std::atomic<std::uint64_t>& word, std::uint64_t turn) {
  while (word.load(std::memory_order_acquire) != turn) {
    if (kWait != Wait::plain) do_nothing();
  }
  if (kWait != Wait::call_and_fence) return;
#if defined(__x86_64__)
  asm volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
  asm volatile("isb" ::: "memory");
#else
  floors::require(false, "this processor has no fence here");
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
      "usage: cache_line CPU_A CPU_B ITERATIONS [plain | call | call-and-fence]";
  floors::require(argc == 4 || argc == 5, usage);
  const std::string_view wait = argc == 5 ? argv[4] : "plain";
  if (wait == "plain") {
    measure<Wait::plain>(argv);
  } else if (wait == "call") {
    measure<Wait::call>(argv);
  } else {
    floors::require(wait == "call-and-fence", usage);
    measure<Wait::call_and_fence>(argv);
  }
}
