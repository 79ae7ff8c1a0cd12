// Prints the bytes a second of one whole copy, repeated, into or out of shared memory. The copy is
// memcpy or, on x86-64, a loop of the widest non-temporal stores.
#include <atomic>
#include <string_view>

#include "floor.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace {

using Copy = void (*)(char* to, const char* from, std::size_t bytes);

void by_library(char* to, const char* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

#if defined(__x86_64__)
[[gnu::target("avx512f")]] void stream_64(char* to, const char* from, std::size_t bytes) {
#pragma GCC unroll 4
  for (std::size_t at = 0; at < bytes; at += 64) {
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to + at), _mm512_load_si512(from + at));
  }
  _mm_sfence();
}

[[gnu::target("avx")]] void stream_32(char* to, const char* from, std::size_t bytes) {
#pragma GCC unroll 4
  for (std::size_t at = 0; at < bytes; at += 32) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + at),
                        _mm256_load_si256(reinterpret_cast<const __m256i*>(from + at)));
  }
  _mm_sfence();
}
#endif

// Null if this processor has no such method.
Copy copy_named(std::string_view method) {
  if (method == "memcpy") return by_library;
#if defined(__x86_64__)
  if (method == "non-temporal" && __builtin_cpu_supports("avx512f")) return stream_64;
  if (method == "non-temporal" && __builtin_cpu_supports("avx")) return stream_32;
#endif
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace floors;
  require(argc == 6, "usage: copy CPU put|get BYTES ITERATIONS memcpy|non-temporal");
  pin(number(argv[1]));
  const bool puts = std::string_view(argv[2]) == "put";
  const std::size_t bytes = number(argv[3]);
  require(bytes % 64 == 0, "BYTES must be a multiple of 64");
  const Copy copy = copy_named(argv[5]);
  require(copy != nullptr, "this processor has no such method");
  auto* from = static_cast<char*>(map(bytes, puts ? MAP_PRIVATE : MAP_SHARED));
  auto* to = static_cast<char*>(map(bytes, puts ? MAP_SHARED : MAP_PRIVATE));

  // Not zeros, whose stores some CPUs drop.
  std::memset(from, 1, bytes);
  // The first copies are slow. perftest's trial and warm-up take about this long.
  const auto warm = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  while (std::chrono::steady_clock::now() < warm) copy(to, from, bytes);
  const double seconds = seconds_each(number(argv[4]), [&](std::uint64_t count) {
    for (; count > 0; --count) {
      copy(to, from, bytes);
      std::atomic_signal_fence(std::memory_order_seq_cst);  // keeps every copy in the program
    }
  });
  require(std::memcmp(to, from, bytes) == 0, "the copy differs");
  print(static_cast<double>(bytes) / seconds);
}
