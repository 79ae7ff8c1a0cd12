// allgather by MPI's collectives.
#pragma once

#include "survey/workload.h"

namespace perftest::mpi {

std::unique_ptr<survey::Workload> make_allgather(const survey::Share& share);

}  // namespace perftest::mpi
