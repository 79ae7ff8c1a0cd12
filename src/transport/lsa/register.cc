#include "transport/lsa/register.h"

#include "backend/cpu/bind.h"
#include "transport/lsa/connection.h"

namespace perftest::lsa {

void add_to(backend::Registry& registry) {
  registry.inventory.transports.push_back({.name = "lsa",
                                           .summary = "loads and stores to the peer's memory",
                                           .needs_shared_memory = true});
  registry.routes.push_back({"cpu", "lsa", cpu::make_engine<Connection>});
  registry.libraries["highway"] = highway_version();
}

}  // namespace perftest::lsa
