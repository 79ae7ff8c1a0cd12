// The routes of transport mpi, in a build that has MPI.
#include "control/mpi.h"
#include "device/cpu/bind.h"
#include "transport/launched.h"
#include "transport/mpi/collectives.h"
#include "transport/mpi/message_connection.h"
#include "transport/mpi/register.h"
#include "transport/mpi/window_connection.h"

namespace perftest::mpi {

void add_routes(device::Registry& registry) {
  device::Route route{
      .transport = "mpi",
      .why_unsupported =
          [](const auto& each) { return transport::why_launcher_cannot(each, "mpirun"); },
      .is_p2p = true,
      .senders_poll = true,
      .blocks_in_library = true};
  registry.routes.push_back(cpu::route_over<WindowConnection>(route));
  route.preference = 0;
  route.collectives = collectives();
  registry.routes.push_back(cpu::route_over<MessageConnection>(route));
  registry.libraries["mpi"] = control::mpi_version();
}

}  // namespace perftest::mpi
