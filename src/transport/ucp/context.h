// A UCP context with the features and transports that a test should use.
#pragma once

#include <ucp/api/ucp.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "device/connection.h"
#include "transport/ucp/library.h"

namespace perftest::ucp {

using Context = std::shared_ptr<ucp_context>;

// What a context needs beyond what the row's command and options call for.
struct Features {
  std::uint64_t mask = 0;
  std::vector<std::pair<std::string, std::string>> settings;  // UCX_* names, without that prefix
};

// The features that the row calls for, with the extra ones added.
Features all_features(const device::ConnectionConfig& config, Features features);

Context make_context(const Features& features, bool shared_by_threads);

}  // namespace perftest::ucp
