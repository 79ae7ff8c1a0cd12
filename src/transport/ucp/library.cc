#include "transport/ucp/library.h"

#include <fmt/format.h>
#include <ucp/api/ucp.h>
#include <ucs/debug/log_def.h>

#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <stdexcept>

namespace perftest::ucp {
namespace {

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

unsigned running_version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  ucp_get_version(&major, &minor, &release);
  return UCP_VERSION(major, minor);
}

ucs_thread_mode_t thread_mode_for(ThreadMode mode) {
  return mode == ThreadMode::single  ? UCS_THREAD_MODE_SINGLE
         : mode == ThreadMode::multi ? UCS_THREAD_MODE_MULTI
                                     : UCS_THREAD_MODE_SERIALIZED;
}

std::string capture(const std::function<void(std::FILE*)>& print) {
  char* buffer = nullptr;
  std::size_t bytes = 0;
  std::FILE* stream = ::open_memstream(&buffer, &bytes);
  if (stream == nullptr) return {};
  print(stream);
  std::fclose(stream);
  const Owned<char, std::free> owner(buffer);
  return {buffer, bytes};
}

void silence_leak_warnings() {
  static std::once_flag filtered;
  std::call_once(filtered, ucs_log_push_handler, drop_leak_warnings);
}

}  // namespace perftest::ucp
