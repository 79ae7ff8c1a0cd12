#include "cli/completion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/help.h"
#include "cli/options.h"
#include "cli/tools/stand_in.h"
#include "core/values.h"

namespace perftest::cli {
namespace {

// Empty unless the option takes one of a few words.
std::vector<std::string> choices_of(const Option& option, const Inventory& inventory) {
  std::vector<std::string> words;
  if (option.name == "test") {
    for (const TestInfo* test : inventory.tests) words.emplace_back(test->name);
    return words;
  }
  if (option.name == "as") return tool_names(inventory);
  if (option.name == "help") return help_topics();
  if (option.name == "format") return names_of(inventory.formats);
  SpecBuilder builder{inventory};
  RunOptions run;
  try {
    option.is_per_row() ? std::get<RowSetter>(option.setter)(builder, "?")
                        : std::get<RunSetter>(option.setter)(run, "?");
  } catch (const NoSuchChoice& refusal) {
    words = refusal.choices;
  } catch (const UsageError&) {
    // The option takes a number.
  }
  return words;
}

}  // namespace

std::string bash_completion(const Inventory& inventory) {
  std::string cases;
  std::vector<std::string> flags;
  for (const Option* entry : option_table(inventory)) {
    const Option& option = *entry;
    if (option.topic >= Topic::hidden) continue;
    flags.push_back(fmt::format("--{}", option.name));
    const bool takes_word = !option.value.empty() || option.name == "help";
    if (!takes_word || option.value == "FILE" || option.value == "OUT.html") continue;
    cases += fmt::format("    {}{}) words='{}' ;;\n", flags.back(),
                         option.letter != 0 ? fmt::format(" | -{}", option.letter) : "",
                         fmt::join(choices_of(option, inventory), " "));
  }
  // Whatever the function leaves unanswered, bash completes as a file's name.
  return fmt::format(R"(# shellcheck shell=bash
_perftest() {{
  local words option=$3
  [[ $option != = ]] || option=${{COMP_WORDS[COMP_CWORD - 2]}}
  case $option in
{}    *)
      [[ $2 == -* ]] || return 0
      words='{}'
      ;;
  esac
  compopt +o default 2>/dev/null
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _perftest perftest
)",
                     cases, fmt::join(flags, " "));
}

}  // namespace perftest::cli
