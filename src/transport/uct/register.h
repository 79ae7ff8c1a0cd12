// Transport uct: UCX's transport layer.
#pragma once

#include "device/registry.h"

namespace perftest::uct {

void add_to(device::Registry& registry);

}  // namespace perftest::uct
