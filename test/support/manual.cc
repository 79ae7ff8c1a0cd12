#include "support/manual.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "support/scratch.h"

namespace perftest::test {

std::vector<std::string> pages_of_manual() {
  std::vector<std::string> pages{"README.md", "CONTRIBUTING.md"};
  for (const auto& entry : std::filesystem::directory_iterator(PERFTEST_SOURCE_DIR "/docs")) {
    if (entry.path().extension() == ".md") pages.push_back("docs" / entry.path().filename());
  }
  std::ranges::sort(pages);
  return pages;
}

std::vector<std::string> pages_with_commands(const std::string& kind) {
  std::vector<std::string> pages = pages_of_manual();
  std::erase_if(pages, [&](const std::string& page) {
    const std::string text = read_file(PERFTEST_SOURCE_DIR "/" + page);
    return text.find("\n```" + kind + "\n") == std::string::npos;
  });
  return pages;
}

std::string command_to_run_page(const std::string& page, const std::string& bed,
                                const std::string& folder) {
  const std::filesystem::path root = PERFTEST_SOURCE_DIR;
  return fmt::format("env -C {} {}/test/manual/run-page {} {}", folder, root.string(),
                     (root / page).string(), bed);
}

}  // namespace perftest::test
