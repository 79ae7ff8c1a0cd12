#include "host/file_descriptor.h"

#include <cerrno>

#include "core/errors.h"

namespace perftest::host {

void FileDescriptor::write(std::string_view text, const std::string& what) const {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      throw_errno("cannot write " + what);
    }
  }
}

}  // namespace perftest::host
