// --as: the command line of another tool, as one of perftest's.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command_line.h"

namespace perftest::cli {

// The names that --as takes, and that the program answers to.
std::vector<std::string> tool_names(const Inventory& inventory);

struct Launch {
  bool is_launched = false;
  std::optional<int> ranks{};
};

// Nothing unless `program`, the path that started this process, or --as among `words` names a tool.
// Throws UsageError.
std::optional<CommandLine> parse_as_tool(std::string_view program, std::vector<std::string> words,
                                         const Inventory& inventory, const Launch& launch);

}  // namespace perftest::cli
