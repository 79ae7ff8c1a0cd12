#include "transport/uct/register.h"

#include "backend/cpu/bind.h"
#include "transport/uct/connection.h"

namespace perftest::uct {

void add_to(backend::Registry& registry) {
  registry.inventory.transports.push_back(
      {"uct", "UCX's transport layer, on the device of -x and -d"});
  const auto obstacle = [](const backend::Situation& situation) {
    const Spec& spec = situation.spec;
    if (spec.tuning.async_mode == AsyncMode::signal) {
      return std::string(
          "-A signal ties a worker to the thread that opened it, and here another sends");
    }
    return std::string(spec.uses_gpu() ? "it works on host memory only" : "");
  };
  const backend::Route route{.transport = "uct", .obstacle = obstacle, .senders_poll = true};
  registry.routes.push_back(cpu::route_over<RmaConnection>(route));
  registry.routes.push_back(cpu::route_over<AmConnection>(route));
}

}  // namespace perftest::uct
