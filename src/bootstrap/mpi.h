// The ranks of an MPI job.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "bootstrap/launcher.h"
#include "bootstrap/mpi_job.h"

namespace perftest::bootstrap {

// Initialises MPI, and finalises it with the bootstrap's end; after abandon() it aborts the job
// instead, with exit code 1. If finalising takes longer than `patience` the process ends. Throws if
// this MPI does not see the ranks that the launcher started.
std::unique_ptr<MpiJob> join_mpi_job(const Launcher& launcher, bool threaded,
                                     std::chrono::nanoseconds patience);

// All ranks call it, and get rank 0's value.
std::uint64_t share_from_first_rank(std::uint64_t value);

// MPI's words for one of its error codes.
std::string describe_mpi_error(int code);

// Does not initialise MPI.
std::string mpi_version();

}  // namespace perftest::bootstrap
