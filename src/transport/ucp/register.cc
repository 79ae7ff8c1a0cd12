#include "transport/ucp/register.h"

#include "backend/cpu/bind.h"
#include "transport/ucp/connection.h"

namespace perftest::ucp {

void add_to(backend::Registry& registry) {
  registry.inventory.transports.push_back(
      {.name = "ucp",
       .summary = "UCX's protocol layer: shared memory, TCP, RDMA",
       .target_polls = true});
  registry.routes.push_back({"cpu", "ucp", cpu::make_engine<Connection>});
  registry.libraries["ucx"] = ucp_get_version_string();
}

}  // namespace perftest::ucp
