// Transport shmem: OpenSHMEM's puts, gets and atomics.
#pragma once

#include "backend/registry.h"

namespace perftest::shmem {

void add_to(backend::Registry& registry);

}  // namespace perftest::shmem
