// Adds the ucp transport to a registry.
#pragma once

#include "device/registry.h"

namespace perftest::ucp {

void add_to(device::Registry& registry);

// The part of that which is two-sided.
void add_message_routes(device::Registry& registry);

}  // namespace perftest::ucp
