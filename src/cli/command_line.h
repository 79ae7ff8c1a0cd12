// What the command line asks for.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cli/options.h"
#include "cli/variation.h"

namespace perftest::cli {

inline constexpr std::uint16_t kDefaultPort = 13337;

struct CommandLine {
  RunOptions run;
  Settings row;  // the settings that every row starts from
  std::vector<Variation> variations;
  std::vector<Settings> tool_rows;  // what the flags of --as stand for, which all else overrides
  std::vector<std::string> warnings;
  const TestInfo* test = nullptr;  // the one that -t names on the command line itself, if any
  std::chrono::nanoseconds timeout = kDefaultTimeout;

  bool names_tests() const;
  // Whether an option or a server's name says how the ranks are to find each other.
  bool has_launch_mode() const;

  // As if --disable-p2p had been given.
  void disable_p2p();
};

// `words` does not include the program's name. Checks every value, and throws UsageError.
CommandLine parse_command_line(const std::vector<std::string>& words, const Inventory& inventory);

// For words that parse_command_line() has refused: whether they would have run apart from a
// launcher's job. Empty if not even the options can be told from the operands.
std::optional<bool> would_leave_job(const std::vector<std::string>& words,
                                    const Inventory& inventory);

}  // namespace perftest::cli
