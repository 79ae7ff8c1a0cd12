#include "host/file_descriptor.h"

#include <fcntl.h>

#include <cerrno>
#include <initializer_list>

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

void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(descriptor, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

}  // namespace perftest::host
