#include "app/save_file.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstdio>

#include "core/errors.h"
#include "host/file_descriptor.h"

namespace perftest::app {
namespace {

namespace fs = std::filesystem;

// A new file beside `path`, removed again unless it has been renamed.
class Sibling {
 public:
  explicit Sibling(const fs::path& path)
      : name_(path.parent_path() / fmt::format(".perftest-{}.tmp", ::getpid())),
        file_(::open(name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {}
  Sibling(const Sibling&) = delete;
  Sibling& operator=(const Sibling&) = delete;
  ~Sibling() {
    if (file_.valid()) ::unlink(name_.c_str());
  }

  const fs::path& name() const { return name_; }
  const host::FileDescriptor& file() const { return file_; }

 private:
  fs::path name_;
  host::FileDescriptor file_;
};

}  // namespace

SaveFile::SaveFile(const std::string& option, const std::string& path) : given_(path), path_(path) {
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  is_device_ = fs::is_other(status);
  if (fs::is_directory(status) || !path_.has_filename()) {
    throw UsageError(fmt::format("{} {}: is a directory; name a file", option, path));
  }
  // By now those are standard error, which libraries print to as well.
  if (path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1") {
    throw UsageError(fmt::format("{} {}: name a file; --format chooses what standard output gets",
                                 option, path));
  }
  if (!is_device_) path_ = fs::weakly_canonical(fs::absolute(path_), error);  // a link stays a link
  if (!is_device_ && error)
    throw UsageError(fmt::format("{} {}: {}", option, path, error.message()));
  const bool writable = ::access(path_.c_str(), W_OK) == 0 || errno == ENOENT;
  if (!writable) throw UsageError(describe_errno(option + " " + path));
  if (is_device_) return;
  if (const Sibling trial(path_); !trial.file().valid()) {
    throw UsageError(describe_errno(option + " " + path));
  }
}

void SaveFile::write(std::string_view text) const {
  if (is_device_) {
    const host::FileDescriptor device(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!device.valid()) throw_errno("cannot write " + given_);
    device.write(text, given_);
    return;
  }
  const Sibling sibling(path_);
  if (!sibling.file().valid()) throw_errno("cannot write " + given_);
  std::error_code absent;
  const fs::file_status old = fs::status(path_, absent);
  if (!absent) fs::permissions(sibling.name(), old.permissions(), absent);
  sibling.file().write(text, given_);
  if (::fsync(sibling.file().get()) != 0 ||
      std::rename(sibling.name().c_str(), path_.c_str()) != 0) {
    throw_errno("cannot write " + given_);
  }
}

}  // namespace perftest::app
