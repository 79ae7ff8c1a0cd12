// A file that an option such as --save names.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace perftest::app {

class SaveFile {
 public:
  // Throws UsageError now if the file could not be written later. Changes nothing.
  SaveFile(const std::string& option, const std::string& path);

  // Replaces the file in one step, so that a failure leaves what was there.
  void write(std::string_view text) const;

  bool is_same_as(const SaveFile& other) const { return path_ == other.path_; }
  bool is_replaceable() const { return !is_device_; }

 private:
  std::string given_;
  std::filesystem::path path_;
  bool is_device_;  // or a pipe: it cannot be replaced
};

}  // namespace perftest::app
