// The workload of a test that computes, whichever computation that is.
#pragma once

#include <cstdint>
#include <memory>

#include "core/spec.h"
#include "workload/compute/threaded_work.h"

namespace perftest::workload {

std::unique_ptr<Workload> make_compute_workload(const Setup& setup);

// One rank's work: on the GPU of `setup.device` if there is one, else on host threads.
std::unique_ptr<ThreadedWork> make_computation(const WorkConfig& setup);

// The size that makes a good measurement for a row without -s, where a rank has `threads` host
// threads and its caches hold `cache_bytes`.
std::uint64_t good_array_bytes(const Spec& spec, bool on_gpu, std::uint32_t threads,
                               std::uint64_t cache_bytes);

// The bytes of memory that a rank needs for each byte of the row's size.
std::uint64_t memory_per_byte(const Spec& spec);

// Whether a row that is meant to measure memory would measure caches of `cache_bytes` instead.
bool is_cache_resident(const Spec& spec, std::uint64_t cache_bytes);

}  // namespace perftest::workload
