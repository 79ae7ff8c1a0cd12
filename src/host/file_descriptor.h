// An owned file descriptor.
#pragma once

#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>

namespace perftest::host {

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileDescriptor() {
    if (valid()) ::close(descriptor_);
  }

  bool valid() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }

  // Writes all of `text`, or throws "cannot write `what`" with the cause.
  void write(std::string_view text, const std::string& what) const;

 private:
  int descriptor_ = -1;
};

// Keeps a socket from becoming standard input, output or error where one of those is closed.
// Writing to such a descriptor still fails.
void reserve_standard_descriptors();

}  // namespace perftest::host
