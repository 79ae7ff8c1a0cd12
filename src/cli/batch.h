// The lines of a batch file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/parser.h"

namespace perftest::cli {

inline constexpr std::size_t kMaxRows = 1'000'000;

struct BatchLine {
  std::string place;  // "file:line"
  std::string label;  // may be empty
  Settings settings;
};

// A line is an optional label and per-test options, separated by blanks or quoted. A word that
// starts with '#' starts a comment, and a backslash at the end continues the line. Checks every
// value, and throws UsageError as "file:line: cause".
std::vector<BatchLine> parse_batch(std::string_view text, const std::string& file, Parser& parser,
                                   const Inventory& inventory);

// The words of one line, split as those of a batch file are. Throws UsageError.
std::vector<std::string> split_words(std::string_view line);

}  // namespace perftest::cli
