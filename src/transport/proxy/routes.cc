// The routes of transport proxy, in a build that has UCX.
#include "device/cpu/bind.h"
#include "device/gpu/senders.h"
#include "transport/proxy/connection.h"
#include "transport/proxy/register.h"
#include "transport/ucp/connection.h"

namespace perftest::proxy {

void add_routes(device::Registry& registry) {
  using OverUcp = Connection<ucp::Connection>;
  device::Route route{.transport = "proxy",
                      .preference = 2,
                      .default_fc_window = 4,
                      .has_helper = true,
                      .has_channels = true};
  registry.routes.push_back(cpu::route_over<OverUcp>(route));
  route.on_gpu = true;
  route.make_senders = gpu::make_senders<OverUcp>;
  registry.routes.push_back(route);
}

}  // namespace perftest::proxy
