// What the tools that --as stands in for have in common: how their flags are declared and read, and
// what comes of them.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/options.h"
#include "core/errors.h"
#include "core/imitation.h"

namespace perftest::cli {

struct ToolFlag {
  char letter;
  std::string_view name;
  std::string_view value;  // its placeholder; empty for a switch, and in brackets if it is optional
  std::string_view help;   // of a flag that is refused: why
  // A flag with a list here is refused, unless it has one of these values. "-" lists none.
  std::string_view only{};

  bool is_refused() const { return !only.empty(); }
};

// A tool's command line, sorted by getopt_long() as the tool itself would sort it.
class ToolWords {
 public:
  struct Given {
    char letter;
    std::string value;
  };

  // Any other long option is perftest's own. Throws UsageError for a flag that is unknown or
  // refused.
  ToolWords(std::span<const ToolFlag> flags, std::vector<std::string> words,
            const Inventory& inventory);

  bool has(char letter) const { return last(letter).has_value(); }
  std::optional<std::string> last(char letter) const;

  // The flag's value, or else `usual`, as `parse` reads it. An error names the flag.
  template <class Parse>
  auto read(char letter, std::string_view usual, Parse parse) const {
    const std::string text = last(letter).value_or(std::string(usual));
    try {
      return parse(text);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("-{} {}: {}", letter, text, error.what()));
    }
  }

  // Throws UsageError if the flag was given.
  void refuse(char letter, std::string_view why) const;

  std::vector<Given> given;
  std::vector<std::string> operands;
  std::vector<std::string> own_words;  // perftest's options, with their values
};

struct ToolCall {
  std::string_view name;
  const ToolWords& words;
  const Inventory& inventory;
  const Settings& own;       // perftest's options
  std::optional<int> ranks;  // of --ranks, or else of the launcher

  std::optional<std::string> own_value(std::string_view option) const;
};

// The tools are built for one maker's GPUs, and their flags need not say whose. The drivers do.
bool has_only_amd_gpus();

// Long names of options, with their values.
using RowWords = std::vector<std::pair<std::string, std::string>>;

struct ToolRun {
  Imitation imitation;
  std::vector<RowWords> rows;        // perftest's own options override these
  std::vector<std::string> words{};  // for perftest's command line
  std::vector<std::string> warnings{};
};

// One tool, or several with the same flags.
struct ToolFamily {
  std::vector<std::string> names;
  std::vector<ToolFlag> flags;
  std::string_view operands;  // for the usage line
  ToolRun (*translate)(const ToolCall& call);
  // Rewrites words that getopt_long() could not read. May be null.
  void (*prepare)(std::vector<std::string>& words) = nullptr;
  bool needs_rank_count = true;
};

ToolFamily ucx_perftest_family(const Inventory& inventory);
ToolFamily osu_family();
ToolFamily nccl_tests_family();

}  // namespace perftest::cli
