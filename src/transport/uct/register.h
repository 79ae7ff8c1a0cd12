// Transport uct: UCX's transport layer.
#pragma once

#include "device/registry.h"

namespace perftest::uct {

// Describes the transport, and adds its routes if the build has UCX.
void add_to(device::Registry& registry);

// The part of add_to() that needs UCX.
void add_routes(device::Registry& registry);

}  // namespace perftest::uct
