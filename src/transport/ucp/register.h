// Adds the ucp transport to a registry.
#pragma once

#include "backend/registry.h"

namespace perftest::ucp {

void add_to(backend::Registry& registry);

// The part of that which is two-sided.
void add_message_routes(backend::Registry& registry);

}  // namespace perftest::ucp
