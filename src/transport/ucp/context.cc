#include "transport/ucp/context.h"

#include <fmt/format.h>
#include <ucs/debug/log_def.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <stdexcept>

#include "host/describe.h"

namespace perftest::ucp {
namespace {

// UCX_TLS, when the user has set it on either rank, is never overridden.
void choose_transports(ucp_config_t* config, const transport::Needs& needs) {
  if (host::environment_variable("UCX_TLS") || needs.peer_environment.contains("UCX_TLS")) return;
  const bool with_gpus = needs.device || !needs.peer_bus_id.empty();
  if (needs.disable_p2p) {
    require(ucp_config_modify(config, "TLS", with_gpus ? "^sm,self,cuda_ipc,rocm_ipc" : "^sm,self"),
            "leave out shared memory");
  } else if (needs.shares_memory && !with_gpus) {
    // UCX would pick shared memory anyway, but would also listen on every network interface.
    require(ucp_config_modify(config, "TLS", "sm"), "select shared memory");
    require(ucp_config_modify(config, "NET_DEVICES", "all"), "select shared memory");
  }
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

Context make_context(const transport::Needs& needs, const Features& features) {
  static std::once_flag filtered;
  std::call_once(filtered, ucs_log_push_handler, drop_leak_warnings);

  ucp_config_t* read = nullptr;
  require(ucp_config_read(nullptr, nullptr, &read), "read its UCX_* settings");
  const std::unique_ptr<ucp_config_t, Releaser<ucp_config_release>> config(read);
  choose_transports(config.get(), needs);
  for (const auto& [name, value] : features.settings) {
    require(ucp_config_modify(config.get(), name.c_str(), value.c_str()), "set " + name);
  }

  ucp_params_t parameters{};
  parameters.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED;
  parameters.features = UCP_FEATURE_RMA | features.mask;
  if (needs.counts) parameters.features |= UCP_FEATURE_AMO64;
  parameters.mt_workers_shared = needs.senders > 1 ? 1 : 0;
  ucp_context_h context = nullptr;
  require(ucp_init(&parameters, config.get(), &context), "start (see UCX_TLS and UCX_NET_DEVICES)");
  return Context(context);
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
  throw perftest::transport::Wrecked(
      fmt::format("UCX gave up at {}:{}: {}", file, line, message.data()));
}
