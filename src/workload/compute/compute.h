// saxpy and fma_chains, on the backend that the row names.
#pragma once

#include <memory>

#include "device/threaded_work.h"

namespace perftest::workload {

// The bytes of an array that make a good measurement where the caches hold `cache_bytes`.
std::uint64_t good_array_bytes(const Spec& spec, bool on_gpu, std::uint32_t threads,
                               std::uint64_t cache_bytes);

std::unique_ptr<device::ThreadedWork> make_cpu_workload(const device::WorkloadConfig& share);
std::unique_ptr<device::ThreadedWork> make_gpu_workload(const device::WorkloadConfig& share);

}  // namespace perftest::workload
