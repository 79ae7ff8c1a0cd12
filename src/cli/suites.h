// The batch files of contrib/suites/, which are built into the program.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perftest::cli {

std::vector<std::string> suite_names();

// `name` is one of suite_names().
std::string_view suite_text(std::string_view name);

// The first line of the comment that opens the suite.
std::string_view suite_summary(std::string_view name);

}  // namespace perftest::cli
