#include "transport/ucp/worker.h"

#include <stdexcept>

#include "core/errors.h"

namespace perftest::ucp {
namespace {

ucp_err_handling_mode_t failover_mode() {
#if UCP_API_VERSION >= UCP_VERSION(1, 22)
  return UCP_ERR_HANDLING_MODE_FAILOVER;
#else
  throw Unavailable("--failover (-efailover) needs a build with UCX 1.22 or later");
#endif
}

}  // namespace

Worker make_worker(ucp_context_h context, ThreadMode mode) {
  ucp_worker_params_t parameters{};
  parameters.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE;
  parameters.thread_mode = thread_mode_for(mode);
  ucp_worker_h created = nullptr;
  require(ucp_worker_create(context, &parameters, &created), "create a worker");
  Worker worker(created);

  ucp_worker_attr_t attributes{};
  attributes.field_mask = UCP_WORKER_ATTR_FIELD_THREAD_MODE;
  require(ucp_worker_query(created, &attributes), "describe its worker");
  if (mode == ThreadMode::multi && attributes.thread_mode != UCS_THREAD_MODE_MULTI) {
    throw Unavailable("-M multi: this UCX was built without thread support");
  }
  return worker;
}

std::string address_of(ucp_worker_h worker) {
  ucp_address_t* address = nullptr;
  std::size_t bytes = 0;
  require(ucp_worker_get_address(worker, &address, &bytes), "get a worker's address");
  std::string copy(reinterpret_cast<const char*>(address), bytes);
  ucp_worker_release_address(worker, address);
  return copy;
}

ucp_ep_h make_endpoint(ucp_worker_h worker, const std::string& address, ucs_status_t* error,
                       bool fails_over) {
  if (address.empty()) throw std::runtime_error("the peer sent an empty ucp address");
  ucp_ep_params_t parameters{};
  parameters.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS;
  parameters.address = reinterpret_cast<const ucp_address_t*>(address.data());
  if (error != nullptr) {
    parameters.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
    parameters.err_mode = fails_over ? failover_mode() : UCP_ERR_HANDLING_MODE_PEER;
    parameters.err_handler = {[](void* word, ucp_ep_h, ucs_status_t status) {
                                *static_cast<ucs_status_t*>(word) = status;
                              },
                              error};
  }
  ucp_ep_h endpoint = nullptr;
  require(ucp_ep_create(worker, &parameters, &endpoint),
          "reach the peer (see UCX_TLS and UCX_NET_DEVICES)");
  return endpoint;
}

Protocols protocols_in_use() {
  static const Protocols protocols = [] {
    ucp_config_t* read = nullptr;
    require(ucp_config_read(nullptr, nullptr, &read), "read its UCX_* settings");
    const Owned<ucp_config_t, ucp_config_release> ucx_config(read);
    const std::string settings = capture([&](std::FILE* stream) {
      ucp_config_print(ucx_config.get(), stream, "", UCS_CONFIG_PRINT_CONFIG);
    });
    return settings.find("UCX_PROTO_ENABLE=n") == std::string::npos ? Protocols::newer
                                                                    : Protocols::older;
  }();
  return protocols;
}

EndpointInfo info_of(ucp_ep_h endpoint) {
  return {capture([&](std::FILE* stream) { ucp_ep_print_info(endpoint, stream); }),
          protocols_in_use()};
}

}  // namespace perftest::ucp
