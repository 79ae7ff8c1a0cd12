// What the floors share: arguments, pinning, memory, a second process and the clock.
#pragma once

#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace floors {

inline void require(bool holds, const char* complaint) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", complaint);
  std::_Exit(1);
}

inline std::uint64_t number(const char* text) {
  char* end = nullptr;
  const std::uint64_t value = std::strtoull(text, &end, 10);
  require(end != text && *end == '\0', "an argument is not a whole number");
  return value;
}

inline void pin(std::uint64_t cpu) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpu, &set);
  require(::sched_setaffinity(0, sizeof set, &set) == 0, "cannot run on that CPU");
}

// Zeroed and resident, in huge pages where the host allows. `sharing` is MAP_SHARED or MAP_PRIVATE.
inline void* map(std::size_t bytes, int sharing) {
  void* start = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
  require(start != MAP_FAILED, "cannot map memory");
  ::madvise(start, bytes, MADV_HUGEPAGE);
  return std::memset(start, 0, bytes);
}

// Runs `here` in this process and `there` in a child, each on its CPU.
void run_pair(std::uint64_t this_cpu, std::uint64_t other_cpu, auto here, auto there) {
  // The child inherits its CPU, so that it cannot fail to get it while the parent waits.
  pin(other_cpu);
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  require(child >= 0, "cannot fork");
  if (child == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() == parent) there();
    std::_Exit(0);
  }
  pin(this_cpu);
  here();
  int status = 0;
  require(::waitpid(child, &status, 0) == child && status == 0, "the second process failed");
}

// A loop for seconds_each(), in which each operation ends before the next one starts. Percentiles
// need a reading of the clock after every `kGroup` operations, and this has the cheapest there is.
template <std::uint64_t kGroup>
auto one_at_a_time(auto operation) {
  return [operation](std::uint64_t count) {
    for (; count > 0; --count) {
      operation();
      // Other processors get the stricter floor of a loop with neither instruction.
#if defined(__x86_64__)
      asm volatile("lfence" ::: "memory");
      if (count % kGroup == 0) asm volatile("rdtsc" ::: "rax", "rdx", "memory");
#endif
    }
  };
}

// Calls `loop(count)` once to warm up and once against the clock.
double seconds_each(std::uint64_t iterations, auto loop) {
  loop(iterations / 10 + 1);
  const auto start = std::chrono::steady_clock::now();
  loop(iterations);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return time.count() / static_cast<double>(iterations);
}

// Calls `measure` once, or as often as the variable FIGURES says. See turns.sh.
void for_each_figure(auto measure) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing changes the environment
  const char* const figures = std::getenv("FIGURES");
  for (std::uint64_t left = figures != nullptr ? number(figures) : 1; left > 0; --left) {
    // perftest's CPUs idle between two rows, and a hypervisor may then move them.
    ::usleep(2000);
    measure();
  }
}

inline void print(double figure) {
  std::printf("%.9g\n", figure);
  std::fflush(stdout);
}

}  // namespace floors
