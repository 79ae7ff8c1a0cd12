#include "transport/uct/register.h"

#include "device/cpu/bind.h"
#include "transport/uct/connection.h"

namespace perftest::uct {

void add_to(device::Registry& registry) {
  registry.inventory.transports.push_back(
      {"uct", "UCX's transport layer, on the device of -x and -d"});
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
