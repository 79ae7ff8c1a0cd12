// Transport shmem: OpenSHMEM's puts, gets and atomics.
#pragma once

#include "device/registry.h"

namespace perftest::shmem {

void add_to(device::Registry& registry);

}  // namespace perftest::shmem
