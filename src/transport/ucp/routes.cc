// The routes of transport ucp, in a build that has UCX.
#include "config.h"
#include "device/cpu/bind.h"
#include "transport/ucp/connection.h"
#include "transport/ucp/register.h"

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

void add_routes(device::Registry& registry) {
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
  registry.routes.push_back({.transport = "ucp",
                             .on_gpu = true,
                             .why_unsupported = [](const auto&) { return kNoDeviceApi; }});
#endif
}

}  // namespace perftest::ucp
