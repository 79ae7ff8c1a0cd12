#include "transport/ucp/register.h"

#include "config.h"
#include "device/cpu/bind.h"
#include "transport/ucp/connection.h"

#if HAVE_UCX_DEVICE
#include "transport/ucp/device_connection.h"
#endif

namespace perftest::ucp {

namespace {

std::string why_one_sided_unsupported(const device::RouteQuery& query) {
  const Spec& spec = query.spec;
  return spec.uses_gpu() && spec.test->uses(kAtomics) ? "its atomics work on host memory only" : "";
}

}  // namespace

void add_to(device::Registry& registry) {
  auto& transports = registry.inventory.transports;
  transports.push_back({"ucp", "UCX's protocol layer: shared memory, TCP, RDMA"});
  transports.push_back({"ibgda", "RDMA posted by the GPU, through UCX's rc_gda"});
  registry.routes.push_back(
      cpu::route_over<Connection>({.transport = "ucp",
                                   .why_unsupported = why_one_sided_unsupported,
                                   .preference = 1,
                                   .senders_poll = true}));
  add_message_routes(registry);
  registry.libraries["ucx"] = ucp_get_version_string();
#if HAVE_UCX_DEVICE
  add_device_routes(registry);
#else
  transports.back().absent = "built with a UCX older than 1.21, which has no device API";
  registry.routes.push_back(
      {.transport = "ucp",
       .on_gpu = true,
       .why_unsupported = [why = transports.back().absent](const auto&) { return why; }});
#endif
}

}  // namespace perftest::ucp
