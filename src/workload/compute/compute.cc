#include "workload/compute/compute.h"

#include <algorithm>

#include "core/units.h"
#include "workload/compute/arrays.h"

namespace perftest::workload {

std::unique_ptr<ThreadedWork> make_computation(const WorkConfig& setup) {
  return setup.device ? make_gpu_workload(setup) : make_cpu_workload(setup);
}

std::uint64_t good_array_bytes(const Spec& spec, bool on_gpu, std::uint32_t threads,
                               std::uint64_t cache_bytes) {
  if (is_saxpy(spec)) return std::max((on_gpu ? 256 : 64) * kMiB, round_up(4 * cache_bytes, kMiB));
  // On a CPU the chains stay in the caches, and make whole sets in any instruction set.
  return (on_gpu ? std::uint64_t{1} << 22U : 14 * kKiB * threads) * spec.type.bytes();
}

std::uint64_t memory_per_byte(const Spec& spec) { return is_saxpy(spec) ? 2 : 1; }

bool is_cache_resident(const Spec& spec, std::uint64_t cache_bytes) {
  return is_saxpy(spec) && memory_per_byte(spec) * spec.size_bytes <= cache_bytes;
}

}  // namespace perftest::workload
