// allgather by MPI's collectives.
#pragma once

#include "backend/workload.h"

namespace perftest::mpi {

std::unique_ptr<backend::Workload> make_allgather(const backend::Share& share);

}  // namespace perftest::mpi
