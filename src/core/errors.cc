#include "core/errors.h"

#include <cerrno>
#include <system_error>

namespace perftest {

std::string describe_errno(const std::string& what) {
  const int code = errno;
  return what + ": " + std::generic_category().message(code);
}

void throw_errno(const std::string& what) { throw std::runtime_error(describe_errno(what)); }

}  // namespace perftest
