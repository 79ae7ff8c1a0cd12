// saxpy's and fma_chains' loops on a CPU, in the widest vectors that it has.
#pragma once

#include <cstddef>
#include <cstdint>

namespace perftest::workload {

// Arrays start on a vector.
struct SimdLoops {
  // One pass over the arrays.
  void (*saxpy)(const void* x, void* y, std::size_t scalars);
  // `scalars` is a multiple of `chain_scalars`, which is how many run side by side.
  void (*chains)(void* x, std::size_t scalars, std::uint64_t rotations);
  std::size_t chain_scalars;
  bool fused;
  const char* instruction_set;
};

SimdLoops simd_loops(bool is_double);

}  // namespace perftest::workload
