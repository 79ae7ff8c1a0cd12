// What the workloads that all ranks run at once have in common.
#pragma once

#include <cstdint>

#include "workload/gpu_selection.h"

namespace perftest::workload {

// Throws if this rank is a server that does not let a client have so much.
void require_within_cap(const Setup& setup, std::uint64_t bytes);

// The memory of its GPU, or its part of its machine's, that this rank may take.
std::uint64_t room_for_rank(const Setup& setup, const GpuSelection& gpu);

// All ranks call it, before any allocates. Throws Unavailable if `copies` times `bytes` do not fit.
void require_room_on_all(const Setup& setup, const GpuSelection& gpu, std::uint64_t copies,
                         std::uint64_t bytes);

// What `iterations` on one rank count as.
Totals traffic_in(const Spec& spec, std::uint64_t iterations);

}  // namespace perftest::workload
