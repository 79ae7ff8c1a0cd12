#include "transport/shmem/register.h"

#include <fmt/format.h>

#include "backend/cpu/bind.h"
#include "transport/launched.h"
#include "transport/shmem/connection.h"

namespace perftest::shmem {
namespace {

std::string obstacle(const backend::Situation& situation) {
  // It writes eight bytes to the four that it keeps for the result.
  if (OMPI_MAJOR_VERSION < 5 && situation.spec.command() == Command::cswap &&
      situation.spec.size_bytes == 4) {
    return "a 4-byte compare-and-swap crashes Open MPI 4's OpenSHMEM, so give -s 8";
  }
  return transport::launched_obstacle(situation, "oshrun");
}

}  // namespace

void add_to(backend::Registry& registry) {
  registry.inventory.transports.push_back({"shmem", "OpenSHMEM, under oshrun or mpirun"});
  registry.routes.push_back(cpu::route_over<Connection>({.transport = "shmem",
                                                         .obstacle = obstacle,
                                                         .is_p2p = true,
                                                         .senders_poll = true,
                                                         .carries_beats = true}));
  registry.libraries["openshmem"] = fmt::format("{}.{}", SHMEM_MAJOR_VERSION, SHMEM_MINOR_VERSION);
}

}  // namespace perftest::shmem
