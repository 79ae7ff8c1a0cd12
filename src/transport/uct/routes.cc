// The routes of transport uct, in a build that has UCX.
#include "device/cpu/bind.h"
#include "transport/uct/connection.h"
#include "transport/uct/register.h"

namespace perftest::uct {

void add_routes(device::Registry& registry) {
  const auto why_unsupported = [](const device::RouteQuery& query) {
    const Spec& spec = query.spec;
    if (spec.tuning.async_mode == AsyncMode::signal) {
      return std::string(
          "-A signal ties a worker to the thread that opened it, and here another sends");
    }
    return std::string(spec.uses_gpu() ? "it works on host memory only" : "");
  };
  const device::Route route{
      .transport = "uct", .why_unsupported = why_unsupported, .senders_poll = true};
  registry.routes.push_back(cpu::route_over<RmaConnection>(route));
  registry.routes.push_back(cpu::route_over<AmConnection>(route));
}

}  // namespace perftest::uct
