#include "transport/shmem/register.h"

#include <fmt/format.h>

#include "backend/cpu/bind.h"
#include "transport/launched.h"
#include "transport/shmem/connection.h"

namespace perftest::shmem {

void add_to(backend::Registry& registry) {
  registry.inventory.transports.push_back({"shmem", "OpenSHMEM, under oshrun or mpirun"});
  registry.routes.push_back(cpu::route_over<Connection>(
      {.transport = "shmem",
       .obstacle = [](const auto& each) { return transport::launched_obstacle(each, "oshrun"); },
       .is_p2p = true,
       .senders_poll = true}));
  registry.libraries["openshmem"] = fmt::format("{}.{}", SHMEM_MAJOR_VERSION, SHMEM_MINOR_VERSION);
}

}  // namespace perftest::shmem
