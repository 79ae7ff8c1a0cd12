// Adds the proxy transport, over UCP, to a registry.
#pragma once

#include "backend/registry.h"

namespace perftest::proxy {

void add_to(backend::Registry& registry);

}  // namespace perftest::proxy
