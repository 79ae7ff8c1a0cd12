// A folder that lasts as long as a test.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace perftest::test {

class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(std::string_view name = {}) const { return folder_ / name; }

  // Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path folder_;
};

std::string read_file(const std::string& path);

}  // namespace perftest::test
