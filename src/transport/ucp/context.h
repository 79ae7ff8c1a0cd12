// Owners of UCP's handles, and a context with the transports that a test should use.
#pragma once

#include <ucp/api/ucp.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "backend/connection.h"

namespace perftest::ucp {

template <auto kRelease>
struct Releaser {
  void operator()(auto* handle) const { kRelease(handle); }
};

struct Unmapper {
  ucp_context_h context;
  void operator()(ucp_mem_h memory) const { ucp_mem_unmap(context, memory); }
};

using Context = std::shared_ptr<ucp_context>;
using Worker = std::unique_ptr<ucp_worker, Releaser<ucp_worker_destroy>>;
using RemoteKey = std::unique_ptr<ucp_rkey, Releaser<ucp_rkey_destroy>>;
using Memory = std::unique_ptr<ucp_mem, Unmapper>;

// Throws "UCX cannot `action`" with the cause, unless the status is UCS_OK.
void require(ucs_status_t status, const std::string& action);

// What a context needs beyond what the row's command and options call for.
struct Features {
  std::uint64_t mask = 0;
  std::vector<std::pair<std::string, std::string>> settings;  // UCX_* names, without that prefix
};

// With those added.
Features all_features(const backend::Needs& needs, Features features);

Context make_context(const Features& features, bool shared_by_threads);
Worker make_worker(ucp_context_h context, ThreadMode mode);
ucs_thread_mode_t thread_mode_for(ThreadMode mode);
std::string address_of(ucp_worker_h worker);

// With an `error` to set, the endpoint handles a peer's failure, which rules out shared memory.
ucp_ep_h make_endpoint(ucp_worker_h worker, const std::string& address, ucs_status_t* error);

// The transports and devices that an endpoint uses.
std::string lanes_of(ucp_ep_h endpoint);

// What one of UCX's print functions writes.
std::string capture(const std::function<void(std::FILE*)>& print);

}  // namespace perftest::ucp
