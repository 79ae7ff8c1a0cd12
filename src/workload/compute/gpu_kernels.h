// saxpy's and fma_chains' kernels, for any GPU platform.
#pragma once

#include <cmath>
#include <cstdint>

#include "device/gpu/runtime.h"
#include "workload/compute/arithmetic.h"

namespace perftest::workload {

struct GpuArguments {
  const void* x;
  void* y;
  std::uint64_t elements;
  std::uint64_t iterations;
  std::uint32_t blocks;
  std::uint64_t* span;  // the first block's start and the last one's stop, by the wall clock
};

template <class Scalar, std::uint32_t kLanes>
struct alignas(kLanes * sizeof(Scalar)) Element {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array's members are not device functions
  Scalar lanes[kLanes];
};

// The whole grid is resident, and each thread has every so many elements.
template <class Platform, bool kSaxpy, class Scalar, std::uint32_t kWidth>
struct ComputeMain {
  using Arguments = GpuArguments;
  static constexpr std::uint32_t kMostThreads = gpu::kMostBlockThreads;
  static constexpr std::uint32_t kStored = kWidth == 3 ? 4 : kWidth;
  using Item = Element<Scalar, kStored>;

  PERF_FN static void run(const gpu::Launch& /*launch*/, const Arguments& arguments) {
    const std::uint64_t first = std::uint64_t{Platform::block_index()} * Platform::block_threads() +
                                Platform::thread_index();
    const std::uint64_t step = std::uint64_t{arguments.blocks} * Platform::block_threads();
    stamp(arguments);
    if constexpr (kSaxpy) {
      for (std::uint64_t pass = 0; pass < arguments.iterations; ++pass) {
        saxpy(arguments, first, step);
        asm volatile("" ::: "memory");  // or the passes could be joined
      }
    } else {
      chains(arguments, first, step);
    }
    Platform::fence_system();
    stamp(arguments);
  }

 private:
  PERF_FN static void stamp(const Arguments& arguments) {
    Platform::sync_block();
    if (Platform::thread_index() == 0) {
      Platform::widen(arguments.span, arguments.span + 1, Platform::wall_ticks());
    }
    Platform::sync_block();
  }

  PERF_FN static void saxpy(const Arguments& arguments, std::uint64_t first, std::uint64_t step) {
    // Enough loads in flight to hide the memory's latency, however small an element is.
    constexpr std::uint32_t kAtOnce = sizeof(Item) < 32 ? 32 / sizeof(Item) : 1;
    std::uint64_t at = first;
    for (; at + (kAtOnce - 1) * step < arguments.elements; at += kAtOnce * step) {
      add<kAtOnce>(arguments, at, step);
    }
    for (; at < arguments.elements; at += step) add<1>(arguments, at, step);
  }

  template <std::uint32_t kCount>
  PERF_FN static void add(const Arguments& arguments, std::uint64_t at, std::uint64_t step) {
    const Item* x = static_cast<const Item*>(arguments.x) + at;
    Item* y = static_cast<Item*>(arguments.y) + at;
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): as above
    Item sums[kCount];
    for (std::uint32_t i = 0; i < kCount; ++i) {
      const Item term = x[i * step];
      sums[i] = y[i * step];
      for (std::uint32_t lane = 0; lane < kStored; ++lane) {
        sums[i].lanes[lane] += Scalar{kFactor} * term.lanes[lane];
      }
    }
    for (std::uint32_t i = 0; i < kCount; ++i) y[i * step] = sums[i];
  }

  PERF_FN static void chains(const Arguments& arguments, std::uint64_t first, std::uint64_t step) {
    Item* items = static_cast<Item*>(arguments.y);
    for (std::uint64_t at = first; at < arguments.elements; at += step) {
      Item item = items[at];
      // Four rotations to a turn of the loop, whose own instructions take issue slots too.
      std::uint64_t left = arguments.iterations;
      for (; left >= 4; left -= 4) rotate<4 * kRotationSteps>(item);
      for (; left > 0; --left) rotate<kRotationSteps>(item);
      items[at] = item;
    }
  }

  template <std::uint32_t kSteps>
  PERF_FN static void rotate(Item& item) {
    if constexpr (kSteps > 1) {
      rotate<kSteps / 2>(item);
      rotate<kSteps / 2>(item);
    } else {
      for (std::uint32_t lane = 0; lane < kWidth; ++lane) {
        item.lanes[lane] = std::fma(-item.lanes[lane], item.lanes[lane], Scalar{kPeak});
      }
    }
  }
};

template <class Platform, bool kSaxpy, class Scalar>
const void* kernel_of_width(std::uint32_t width) {
  if (width == 1) return Platform::template kernel<ComputeMain<Platform, kSaxpy, Scalar, 1>>();
  if (width == 2) return Platform::template kernel<ComputeMain<Platform, kSaxpy, Scalar, 2>>();
  if (width == 3) return Platform::template kernel<ComputeMain<Platform, kSaxpy, Scalar, 3>>();
  return Platform::template kernel<ComputeMain<Platform, kSaxpy, Scalar, 4>>();
}

template <class Platform, bool kSaxpy>
const void* kernel_of_type(const gpu::ComputeKernel& wanted) {
  return wanted.is_double ? kernel_of_width<Platform, kSaxpy, double>(wanted.width)
                          : kernel_of_width<Platform, kSaxpy, float>(wanted.width);
}

// Null if there is no kernel for that test.
template <class Platform>
const void* find_kernel(const gpu::ComputeKernel& wanted) {
  if (wanted.test == "saxpy") return kernel_of_type<Platform, true>(wanted);
  if (wanted.test == "fma_chains") return kernel_of_type<Platform, false>(wanted);
  return nullptr;
}

}  // namespace perftest::workload
