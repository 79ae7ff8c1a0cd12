// Starting OpenSHMEM inside an MPI job.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "control/job.h"

namespace perftest::shmem {

control::MpiLibrary library_hooks();

// The block that was allocated as OpenSHMEM started: what the plan needs, or less if the user has
// set the heap's size too low.
std::span<std::byte> symmetric_heap();

// What the heap must have for such a block.
std::uint64_t heap_bytes_for(std::uint64_t bytes);

}  // namespace perftest::shmem
