// Transport mpi: MPI-3's windows, sends and receives.
#pragma once

#include "device/registry.h"

namespace perftest::mpi {

// Describes the transport, and adds its routes if the build has MPI.
void add_to(device::Registry& registry);

// The part of add_to() that needs MPI.
void add_routes(device::Registry& registry);

}  // namespace perftest::mpi
