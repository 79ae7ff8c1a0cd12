// Sorts the words of a command line or a batch line into settings.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/options.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's name
class App;
}

namespace perftest::cli {

struct ParsedWords {
  Settings settings;                  // in the order given; values are not yet checked
  std::vector<std::string> operands;  // words that belong to no option
};

// A parser is costly to make and cheap to reuse. The inventory must outlive it.
class Parser {
 public:
  explicit Parser(const Inventory& inventory);
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser();

  // Throws UsageError for an unknown option, a missing value or options that contradict each other.
  ParsedWords parse(const std::vector<std::string>& words);

 private:
  const Inventory& inventory_;
  std::unique_ptr<CLI::App> app_;
};

}  // namespace perftest::cli
