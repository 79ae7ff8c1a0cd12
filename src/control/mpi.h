// The launcher's job through MPI.
#pragma once

#include <memory>
#include <string>

#include "control/job.h"
#include "control/launcher.h"

namespace perftest::control {

// Initialises MPI. Throws if this MPI does not see the ranks that the launcher started.
std::unique_ptr<MpiJob> start_mpi(const Launcher& launcher, bool threaded);

// Whether `probe`, which sets its argument as MPI_Iprobe does, finds a message. A first probe may
// only move a message in, for a second one to find.
bool probe_twice(const auto& probe) {
  int found = 0;
  for (int tries = 0; tries < 2 && found == 0; ++tries) probe(found);
  return found != 0;
}

// MPI's words for one of its error codes.
std::string describe_mpi_error(int code);

// Does not initialise MPI.
std::string mpi_version();

}  // namespace perftest::control
