// Transport mpi: MPI-3's windows, sends and receives.
#pragma once

#include "backend/registry.h"

namespace perftest::mpi {

void add_to(backend::Registry& registry);

}  // namespace perftest::mpi
