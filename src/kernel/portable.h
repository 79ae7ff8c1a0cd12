// What lets one kernel source pass through the host compiler, nvcc and hipcc.
#pragma once

#include <cstdint>

// Goes after a lambda's parameter list, so that a timed loop is one function with no calls. Without
// an optimiser that would only make the build slow.
#if defined(__OPTIMIZE__)
#define PERF_INLINE __attribute__((always_inline))
#define PERF_FLATTEN __attribute__((flatten))
#else
#define PERF_INLINE
#define PERF_FLATTEN
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#define PERF_FN __host__ __device__ inline __attribute__((always_inline))
#else
#define PERF_FN inline PERF_INLINE
#endif

#define PERF_LIKELY(condition) (__builtin_expect(static_cast<long>(condition), 1) != 0)

// Kernels throw nothing: this returns from the enclosing function unless the status is ok.
#define PERF_TRY(...)                                                  \
  do {                                                                 \
    const ::perftest::kernel::Status perf_status = (__VA_ARGS__);      \
    if (!PERF_LIKELY(perf_status == ::perftest::kernel::Status::ok)) { \
      return perf_status;                                              \
    }                                                                  \
  } while (false)

// Makes a call that posts on a Sender's port, again if need be: PERF_POST(sender, put(...)).
#define PERF_POST(sender, ...) \
  (sender).post([&]() PERF_INLINE { return (sender).port.__VA_ARGS__; })

namespace perftest::kernel {

enum class Status : std::uint8_t {
  ok,
  pending,          // not finished yet; ask again
  stopped,          // the host asked the kernel to end
  transport_error,  // the transport's host half has the details
  unsupported,      // the path that the transport took cannot carry the command
  mismatch,         // a checked message held the wrong bytes; the Report says where
  wrong_value,      // an atomic operation fetched something else than it should have
};

// The position of the highest set bit. `value` is not zero.
PERF_FN unsigned highest_bit(std::uint64_t value) {
#if defined(__CUDA_ARCH__)
  return 63U - static_cast<unsigned>(__clzll(static_cast<long long>(value)));
#else
  return 63U - static_cast<unsigned>(__builtin_clzll(value));
#endif
}

}  // namespace perftest::kernel
