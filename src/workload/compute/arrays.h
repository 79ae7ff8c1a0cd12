// What the CPU and GPU versions of saxpy and fma_chains share: filling the arrays, and checking
// them against a replay on scalars.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "workload/compute/arithmetic.h"
#include "workload/compute/threaded_work.h"

namespace perftest::workload {

// A computation that is not saxpy is fma_chains.
inline bool is_saxpy(const Spec& spec) { return spec.test->name == "saxpy"; }

// A value for each seed. A double holds any float exactly.
using Values = std::array<double, kSeeds>;

Values values_of(float (*of_seed)(std::uint32_t));

// What the result array must hold after `iterations`. `fused` is whether a step rounds only once.
Values replay(const Spec& spec, std::uint64_t iterations, bool fused, const GoOn& go_on);

// `first` is the position of the part's first scalar in its array.
void fill(const Spec& spec, std::span<std::byte> part, std::uint64_t first, const Values& values);
// Throws, naming the position. With `padded`, every fourth scalar is left out.
void compare(const Spec& spec, std::span<const std::byte> part, std::uint64_t first,
             const Values& values, bool padded);

// The two implementations behind make_computation().
std::unique_ptr<ThreadedWork> make_cpu_workload(const WorkConfig& setup);
std::unique_ptr<ThreadedWork> make_gpu_workload(const WorkConfig& setup);

}  // namespace perftest::workload
