// Adds the ucp transport to a registry.
#pragma once

#include "backend/registry.h"

namespace perftest::ucp {

void add_to(backend::Registry& registry);

}  // namespace perftest::ucp
