// Adds the lsa transport to a registry.
#pragma once

#include "device/registry.h"

namespace perftest::lsa {

void add_to(device::Registry& registry);

}  // namespace perftest::lsa
