#include "transport/ucp/context.h"

#include <fmt/format.h>
#include <ucs/debug/log_def.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <sstream>
#include <stdexcept>

#include "core/errors.h"
#include "core/text.h"
#include "host/describe.h"

namespace perftest::ucp {
namespace {

// UCX_TLS, when the user has set it on either rank, is never overridden.
void choose_transports(Features& features, const backend::Needs& needs) {
  if (host::environment_variable("UCX_TLS") || needs.peer_environment.contains("UCX_TLS")) return;
  const bool with_gpus = needs.device || !needs.peer_bus_id.empty();
  auto& settings = features.settings;
  if (needs.disable_p2p) {
    // UCX warns of any name that it has no transport for.
    settings.emplace_back("TLS", needs.gpu_backend == "cuda"  ? "^sm,self,cuda_ipc"
                                 : needs.gpu_backend == "hip" ? "^sm,self,rocm_ipc"
                                                              : "^sm,self");
  } else if (needs.shares_memory && !with_gpus && !needs.tuning.handles_errors) {
    // UCX would pick shared memory anyway, but would also listen on every network interface.
    settings.emplace_back("TLS", "sm");
    settings.emplace_back("NET_DEVICES", "all");
  }
}

std::uint64_t features_for(const backend::Needs& needs) {
  if (is_in(needs.command, kTagged)) return UCP_FEATURE_TAG;
  if (needs.command == Command::am) return UCP_FEATURE_AM;
  if (needs.command == Command::stream) return UCP_FEATURE_STREAM;
  if (!needs.counts) return UCP_FEATURE_RMA;
  const bool narrow = is_in(needs.command, kAtomics) && needs.operation_bytes == 4;
  return UCP_FEATURE_RMA | (narrow ? UCP_FEATURE_AMO32 : UCP_FEATURE_AMO64);
}

// Closing a connection to a lost peer abandons its operations. UCX would warn of each, by the
// thousand, and bury the message that matters.
ucs_log_func_rc_t drop_leak_warnings(const char* /*file*/, unsigned /*line*/,
                                     const char* /*function*/, ucs_log_level_t /*level*/,
                                     const ucs_log_component_config_t* /*component*/,
                                     const char* format, va_list /*arguments*/) {
  return std::strstr(format, "was not returned to mpool") != nullptr ? UCS_LOG_FUNC_RC_STOP
                                                                     : UCS_LOG_FUNC_RC_CONTINUE;
}

}  // namespace

void require(ucs_status_t status, const std::string& action) {
  if (status != UCS_OK) {
    throw std::runtime_error(fmt::format("UCX cannot {}: {}", action, ucs_status_string(status)));
  }
}

Features all_features(const backend::Needs& needs, Features features) {
  features.mask |= features_for(needs);
  if (needs.tuning.wakeup || needs.tuning.sleeps) features.mask |= UCP_FEATURE_WAKEUP;
  choose_transports(features, needs);
  return features;
}

Context make_context(const Features& features, bool shared_by_threads) {
  static std::once_flag filtered;
  std::call_once(filtered, ucs_log_push_handler, drop_leak_warnings);

  ucp_config_t* read = nullptr;
  require(ucp_config_read(nullptr, nullptr, &read), "read its UCX_* settings");
  const std::unique_ptr<ucp_config_t, Releaser<ucp_config_release>> config(read);
  for (const auto& [name, value] : features.settings) {
    require(ucp_config_modify(config.get(), name.c_str(), value.c_str()), "set " + name);
  }

  ucp_params_t parameters{};
  parameters.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED;
  parameters.features = features.mask;
  parameters.mt_workers_shared = shared_by_threads ? 1 : 0;
  ucp_context_h context = nullptr;
  require(ucp_init(&parameters, config.get(), &context), "start (see UCX_TLS and UCX_NET_DEVICES)");
  return {context, ucp_cleanup};
}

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

ucs_thread_mode_t thread_mode_for(ThreadMode mode) {
  return mode == ThreadMode::single  ? UCS_THREAD_MODE_SINGLE
         : mode == ThreadMode::multi ? UCS_THREAD_MODE_MULTI
                                     : UCS_THREAD_MODE_SERIALIZED;
}

std::string address_of(ucp_worker_h worker) {
  ucp_address_t* address = nullptr;
  std::size_t bytes = 0;
  require(ucp_worker_get_address(worker, &address, &bytes), "get a worker's address");
  std::string copy(reinterpret_cast<const char*>(address), bytes);
  ucp_worker_release_address(worker, address);
  return copy;
}

ucp_ep_h make_endpoint(ucp_worker_h worker, const std::string& address, ucs_status_t* error) {
  if (address.empty()) throw std::runtime_error("the peer sent an empty ucp address");
  ucp_ep_params_t parameters{};
  parameters.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS;
  parameters.address = reinterpret_cast<const ucp_address_t*>(address.data());
  if (error != nullptr) {
    parameters.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
    parameters.err_mode = UCP_ERR_HANDLING_MODE_PEER;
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

// UCX 1.13 names them only in print, in lines like "# lane[0]: 2:tcp/lo.0 ...".
std::string lanes_of(ucp_ep_h endpoint) {
  std::istringstream words(
      capture([&](std::FILE* stream) { ucp_ep_print_info(endpoint, stream); }));
  std::vector<std::string> lanes;
  for (std::string word; words >> word;) {
    if (!word.starts_with("lane[") || !(words >> word)) continue;
    std::string lane = word.substr(0, word.rfind('.')).substr(word.find(':') + 1);
    if (std::find(lanes.begin(), lanes.end(), lane) == lanes.end()) lanes.push_back(lane);
  }
  return join(lanes, ", ");
}

std::string capture(const std::function<void(std::FILE*)>& print) {
  char* buffer = nullptr;
  std::size_t bytes = 0;
  std::FILE* stream = ::open_memstream(&buffer, &bytes);
  if (stream == nullptr) return {};
  print(stream);
  std::fclose(stream);
  const std::unique_ptr<char, Releaser<std::free>> owner(buffer);
  return {buffer, bytes};
}

}  // namespace perftest::ucp

// UCX aborts the process if it cannot acknowledge a put, which is what happens when a peer over TCP
// dies at the wrong moment. This takes the place of the function in libucs that does so. The row
// fails instead, and the results so far are kept.
extern "C" [[gnu::weak, gnu::format(printf, 4, 5), noreturn]] void ucs_fatal_error_format(
    const char* file, unsigned line, const char* /*function*/, const char* format, ...) {
  std::array<char, 512> message{};
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message.data(), message.size(), format, arguments);
  va_end(arguments);
  throw perftest::backend::Wrecked(
      fmt::format("UCX gave up at {}:{}: {}", file, line, message.data()));
}
