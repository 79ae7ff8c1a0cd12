// The pages of the manual, and how to run the commands that they print.
#pragma once

#include <string>
#include <vector>

namespace perftest::test {

// Both give paths relative to the root of the source. `kind` follows the fence of a code block,
// such as "sh gpu".
std::vector<std::string> pages_of_manual();
std::vector<std::string> pages_with_commands(const std::string& kind);

// A shell command that runs the page's commands for that bed, in `folder`.
std::string command_to_run_page(const std::string& page, const std::string& bed,
                                const std::string& folder);

}  // namespace perftest::test
