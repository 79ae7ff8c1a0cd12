// A copy that all lanes of a group share.
#pragma once

#include <cstddef>
#include <cstdint>

#include "device/gpu/group.h"

namespace perftest::gpu {

// Neighbouring lanes move neighbouring words, and each has several loads in flight before it
// stores.
template <class Word, class G>
PERF_FN void copy_words(const G& group, std::byte* destination, const std::byte* source,
                        std::uint64_t count) {
  using Platform = typename G::Platform;
  auto* to = reinterpret_cast<Word*>(destination);
  const auto* from = reinterpret_cast<const Word*>(source);
  const std::uint64_t lanes = group.lanes();
  std::uint64_t at = group.lane();
  if constexpr (sizeof(Word) == sizeof(Vector)) {
    for (; at + 3 * lanes < count; at += 4 * lanes) {
      const Word first = Platform::load_data(from + at);
      const Word second = Platform::load_data(from + at + lanes);
      const Word third = Platform::load_data(from + at + 2 * lanes);
      const Word fourth = Platform::load_data(from + at + 3 * lanes);
      Platform::store_data(to + at, first);
      Platform::store_data(to + at + lanes, second);
      Platform::store_data(to + at + 2 * lanes, third);
      Platform::store_data(to + at + 3 * lanes, fourth);
    }
  }
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#pragma unroll 1
#endif
  for (; at < count; at += lanes) Platform::store_data(to + at, Platform::load_data(from + at));
}

// Copies any size at any alignment, and neither fences nor synchronises.
template <class G>
PERF_FN void copy(const G& group, std::byte* to, const std::byte* from, std::uint64_t bytes) {
  const std::uint64_t misaligned = reinterpret_cast<std::uintptr_t>(to) % sizeof(Vector);
  if (misaligned != reinterpret_cast<std::uintptr_t>(from) % sizeof(Vector)) {
    copy_words<std::uint8_t>(group, to, from, bytes);
    return;
  }
  // Copies single bytes up to the first aligned vector, then whole vectors, then half a vector, and
  // then the remaining bytes.
  std::uint64_t done = (sizeof(Vector) - misaligned) % sizeof(Vector);
  done = done < bytes ? done : bytes;
  copy_words<std::uint8_t>(group, to, from, done);
  copy_words<Vector>(group, to + done, from + done, (bytes - done) / sizeof(Vector));
  done = bytes - (bytes - done) % sizeof(Vector);
  copy_words<std::uint64_t>(group, to + done, from + done, (bytes - done) / sizeof(std::uint64_t));
  done = bytes - (bytes - done) % sizeof(std::uint64_t);
  copy_words<std::uint8_t>(group, to + done, from + done, bytes - done);
}

}  // namespace perftest::gpu
