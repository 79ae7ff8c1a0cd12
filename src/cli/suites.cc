#include "cli/suites.h"

#include <array>
#include <stdexcept>

namespace perftest::cli {
namespace {

struct Suite {
  std::string_view name;
  std::string_view text;
};

constexpr std::array kSuites{
#include "suites.inc"
};

}  // namespace

std::vector<std::string> suite_names() {
  std::vector<std::string> names;
  names.reserve(kSuites.size());
  for (const Suite& suite : kSuites) names.emplace_back(suite.name);
  return names;
}

std::string_view suite_text(std::string_view name) {
  for (const Suite& suite : kSuites) {
    if (suite.name == name) return suite.text;
  }
  throw std::out_of_range("no such suite");
}

std::string_view suite_summary(std::string_view name) {
  const std::string_view comment = suite_text(name).substr(2);
  return comment.substr(0, comment.find('\n'));
}

}  // namespace perftest::cli
