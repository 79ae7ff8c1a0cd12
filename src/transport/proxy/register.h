// Adds the proxy transport, over UCP, to a registry.
#pragma once

#include "device/registry.h"

namespace perftest::proxy {

void add_to(device::Registry& registry);

}  // namespace perftest::proxy
