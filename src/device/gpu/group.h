// A sender on a GPU: a thread, a warp or a block.
//
// `Platform` has the vendor's intrinsics as static functions; device/cuda/platform.h documents
// them. Blocks are one-dimensional, and at warp level they are whole warps.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/axes.h"
#include "kernel/portable.h"

namespace perftest::gpu {

// The most that one lane loads or stores at once.
struct alignas(16) Vector {
  std::uint64_t low;
  std::uint64_t high;
};

template <class P, Level kItsLevel>
struct Group {
  using Platform = P;
  static constexpr Level kLevel = kItsLevel;
  static constexpr bool kOnGpu = true;
  static constexpr std::uint64_t kLongWaitPolls = P::kLongWaitPolls;

  PERF_FN std::uint32_t lanes() const {
    if constexpr (kLevel == Level::thread) return 1;
    return kLevel == Level::warp ? P::warp_lanes() : P::block_threads();
  }
  PERF_FN std::uint32_t lane() const {
    return kLevel == Level::block ? P::thread_index() : P::thread_index() % lanes();
  }
  PERF_FN bool leads() const { return lane() == 0; }
  PERF_FN std::uint32_t sender() const {
    return P::block_index() * (P::block_threads() / lanes()) + P::thread_index() / lanes();
  }

  // Waits for all lanes, and orders their memory accesses among themselves.
  PERF_FN void sync() const {
    if constexpr (kLevel == Level::warp) P::sync_warp();
    if constexpr (kLevel == Level::block) P::sync_block();
  }

  // On return, what every lane has stored is visible to other GPUs and to hosts.
  PERF_FN void fence_system() const {
    P::fence_system();
    sync();
  }

  PERF_FN std::uint64_t share(std::uint64_t value) const {
    if constexpr (kLevel == Level::warp) {
      sync();  // a shuffle orders no memory
      value = P::first_lanes(value);
    }
    if constexpr (kLevel == Level::block) {
      if (leads()) *P::block_word() = value;
      sync();
      value = *P::block_word();
      sync();
    }
    return value;
  }

  // Both ranges start on a vector.
  PERF_FN std::uint64_t first_difference(const std::byte* left, const std::byte* right,
                                         std::uint64_t bytes) const {
    // All lanes look for a span that differs. The leader then finds the byte.
    const std::uint64_t row_bytes = lanes() * sizeof(Vector);
    for (std::uint64_t start = 0; start < bytes; start += 8 * row_bytes) {
      const std::uint64_t end = bytes - start > 8 * row_bytes ? start + 8 * row_bytes : bytes;
      bool differs = false;
      for (std::uint64_t at = start + lane() * sizeof(Vector); at < end; at += row_bytes) {
        differs |= differ(left + at, right + at, end - at);
      }
      if (!any(differs)) continue;
      std::uint64_t at = start;
      while (leads() && at + 1 < end && left[at] == right[at]) ++at;
      return share(at);
    }
    return bytes;
  }

  PERF_FN std::uint64_t now() const { return P::ticks(); }
  PERF_FN std::uint64_t wall(std::uint64_t /*ticks*/) const { return P::wall_ticks(); }
  PERF_FN void settle() const { sync(); }  // a lane's instructions already start in order
  PERF_FN void yield() const {}

  template <class Word>
  PERF_FN Word load(const Word* word) const {
    return P::load_acquire(word);
  }
  PERF_FN void store(std::uint64_t* word, std::uint64_t value) const {
    P::store_release(word, value);
  }
  PERF_FN void publish(std::uint64_t* word, std::uint64_t value) const {
    P::store_relaxed(word, value);
  }
  PERF_FN std::uint64_t fetch_add(std::uint64_t* word, std::uint64_t value) const {
    return P::fetch_add(word, value);
  }

  // Atomics whose results go unused cost a lane less than a load would.
  PERF_FN void tally(std::uint64_t* word, std::uint64_t value) const { P::fetch_add(word, value); }
  PERF_FN void widen(std::uint64_t* least, std::uint64_t* most, std::uint64_t value) const {
    P::widen(least, most, value);
  }

 private:
  PERF_FN bool any(bool value) const {
    if constexpr (kLevel == Level::warp) value = P::any_in_warp(value);
    if constexpr (kLevel == Level::block) value = P::any_in_block(value);
    return value;
  }

  PERF_FN static bool differ(const std::byte* left, const std::byte* right, std::uint64_t bytes) {
    if (bytes >= sizeof(Vector)) {
      const Vector one = P::load_data(reinterpret_cast<const Vector*>(left));
      const Vector other = P::load_data(reinterpret_cast<const Vector*>(right));
      return one.low != other.low || one.high != other.high;
    }
    bool differs = false;
    for (std::uint64_t at = 0; at < bytes; ++at) differs |= left[at] != right[at];
    return differs;
  }
};

}  // namespace perftest::gpu
