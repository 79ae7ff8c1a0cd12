// Transport shmem: OpenSHMEM's puts, gets and atomics.
#pragma once

#include "device/registry.h"

namespace perftest::shmem {

// Describes the transport, and adds its routes if the build has OpenSHMEM.
void add_to(device::Registry& registry);

// The part of add_to() that needs OpenSHMEM.
void add_routes(device::Registry& registry);

}  // namespace perftest::shmem
