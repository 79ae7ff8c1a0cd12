// UCX workers, and the endpoints between them.
#pragma once

#include <ucp/api/ucp.h>

#include <string>

#include "transport/ucp/endpoint_info.h"
#include "transport/ucp/library.h"

namespace perftest::ucp {

using Worker = Owned<ucp_worker, ucp_worker_destroy>;

Worker make_worker(ucp_context_h context, ThreadMode mode);
std::string address_of(ucp_worker_h worker);

// With an `error` to set, the endpoint handles a peer's failure, which rules out shared memory.
ucp_ep_h make_endpoint(ucp_worker_h worker, const std::string& address, ucs_status_t* error,
                       bool fails_over = false);

// The set that the UCX_* settings select.
Protocols protocols_in_use();

EndpointInfo info_of(ucp_ep_h endpoint);

}  // namespace perftest::ucp
