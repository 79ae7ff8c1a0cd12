// The ranks of an MPI job.
#pragma once

#include <memory>
#include <string>

#include "bootstrap/bootstrap.h"
#include "bootstrap/launcher.h"

namespace perftest::bootstrap {

// Initialises MPI, and finalises it with the bootstrap's end; after abandon() it aborts the job
// instead, with exit code 1. Throws if this MPI does not see the ranks that the launcher started.
std::unique_ptr<Bootstrap> join_mpi_job(const Launcher& launcher);

// Does not initialise MPI.
std::string mpi_version();

}  // namespace perftest::bootstrap
