// What saxpy and fma_chains compute, on any backend. Device compilers read this too.
#pragma once

#include <cstdint>

#include "kernel/portable.h"

namespace perftest::workload {

// Scalars start from one of this many values, by their position, so a replay of that many checks
// all.
inline constexpr std::uint32_t kSeeds = 7;

// saxpy's products are exact, so it gives the same sums whether or not they are fused.
inline constexpr float kFactor = 0.5F;
PERF_FN float saxpy_x(std::uint32_t seed) { return static_cast<float>(seed + 1); }
PERF_FN float saxpy_y(std::uint32_t seed) { return static_cast<float>(seed); }

// A rotation is this many steps of x = kPeak - x x. That map is bounded and chaotic, so no compiler
// can shorten it, and the final value shows whether each step was taken, and taken right.
inline constexpr std::uint32_t kRotationSteps = 16;
inline constexpr float kPeak = 1.90625F;
PERF_FN float chain_start(std::uint32_t seed) { return 0.109375F * static_cast<float>(seed + 1); }

}  // namespace perftest::workload
