// Adds the lsa transport to a registry.
#pragma once

#include "backend/registry.h"

namespace perftest::lsa {

void add_to(backend::Registry& registry);

}  // namespace perftest::lsa
