// allgather by MPI's collectives.
#pragma once

#include "device/threaded_work.h"

namespace perftest::mpi {

std::unique_ptr<device::ThreadedWork> make_allgather(const device::WorkloadConfig& share);

}  // namespace perftest::mpi
