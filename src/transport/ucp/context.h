// Owners of UCP's handles, and a context with the transports that a test should use.
#pragma once

#include <ucp/api/ucp.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "transport/connection.h"

namespace perftest::ucp {

template <auto kRelease>
struct Releaser {
  void operator()(auto* handle) const { kRelease(handle); }
};

struct Unmapper {
  ucp_context_h context;
  void operator()(ucp_mem_h memory) const { ucp_mem_unmap(context, memory); }
};

using Context = std::unique_ptr<ucp_context, Releaser<ucp_cleanup>>;
using Worker = std::unique_ptr<ucp_worker, Releaser<ucp_worker_destroy>>;
using RemoteKey = std::unique_ptr<ucp_rkey, Releaser<ucp_rkey_destroy>>;
using Memory = std::unique_ptr<ucp_mem, Unmapper>;

// Throws "UCX cannot `action`" with the cause, unless the status is UCS_OK.
void require(ucs_status_t status, const std::string& action);

// What a context needs beyond puts and gets.
struct Features {
  std::uint64_t mask = 0;
  std::vector<std::pair<std::string, std::string>> settings;  // UCX_* names, without that prefix
};

Context make_context(const transport::Needs& needs, const Features& features);

// What one of UCX's print functions writes.
std::string capture(const std::function<void(std::FILE*)>& print);

}  // namespace perftest::ucp
