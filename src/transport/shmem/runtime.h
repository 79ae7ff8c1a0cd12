// Starting OpenSHMEM inside an MPI job.
#pragma once

#include <cstdint>

#include "bootstrap/mpi_job.h"

namespace perftest::shmem {

// Call it before MPI starts.
void prepare_environment();

// All ranks call it alike. Allocating from the symmetric heap takes them all, so this gives the job
// one block for every row: `bytes`, or less if the user has set the heap's size too low.
void start(bootstrap::MpiJob& job, std::uint64_t bytes);

// What the heap must have for such a block.
std::uint64_t heap_bytes_for(std::uint64_t bytes);

}  // namespace perftest::shmem
