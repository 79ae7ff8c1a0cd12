// Transport uct: UCX's transport layer.
#pragma once

#include "backend/registry.h"

namespace perftest::uct {

void add_to(backend::Registry& registry);

}  // namespace perftest::uct
