// Transport mpi: MPI-3's windows, sends and receives.
#pragma once

#include "device/registry.h"

namespace perftest::mpi {

void add_to(device::Registry& registry);

}  // namespace perftest::mpi
