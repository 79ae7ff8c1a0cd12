// Transport lsa: loads and stores to the peer's memory.
#pragma once

#include "device/registry.h"

namespace perftest::lsa {

void add_to(device::Registry& registry);

}  // namespace perftest::lsa
