#include "support/scratch.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/errors.h"

namespace perftest::test {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "perftest-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw_errno("cannot make a scratch folder");
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace perftest::test
