// The flags of ucx_perftest are perftest's own letters, so only its defaults and its newest flags
// need translating.
#include <algorithm>

#include "cli/tools/tool.h"
#include "core/values.h"

namespace perftest::cli {
namespace {

// -e takes these in the same word, where any other letters are further flags.
void spell_out_error_modes(std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool fails_over = word->ends_with("efailover");
    if (!word->starts_with('-') || word->starts_with("--") ||
        !(fails_over || word->ends_with("epeer")))
      continue;
    word->resize(word->size() - std::string_view(fails_over ? "failover" : "peer").size());
    if (fails_over) word = words.insert(word + 1, "--failover");
  }
}

void refuse_modes_as_hosts(const std::vector<std::string>& operands) {
  for (const std::string& operand : operands) {
    if (operand != "peer" && operand != "failover") continue;
    throw UsageError(
        fmt::format("'{0}' would be the server's name; the mode of -e is written -e{0}", operand));
  }
}

ToolRun translate(const ToolCall& call) {
  refuse_modes_as_hosts(call.words.operands);
  ToolRun run{{"ucx"},
              {{{"iterations", "1000000"}, {"warmup", "10000"}, {"longest-warmup", "100ms"}}},
              call.words.operands};
  if (call.words.has('l')) run.rows.front().emplace_back("self-endpoint", "");
  const std::vector<const Option*> table = option_table(call.inventory);
  for (const auto& [letter, value] : call.words.given) {
    if (letter == 'P') continue;
    if (letter == 'V') {
      run.words.insert(run.words.end(), {"--verify", "all"});
      continue;
    }
    run.words.push_back(fmt::format("-{}", letter));
    if (!(*std::ranges::find(table, letter, &Option::letter))->value.empty())
      run.words.push_back(value);
  }
  if (call.words.read('P', "1", [](std::string_view text) { return parse_bounded(text, 0, 1); }) ==
      0) {
    run.words.emplace_back("--no-launcher");
  }
  const std::string test = call.words.last('t').value_or("");
  if (call.words.has('l') && call.words.has('V') && test.ends_with("_bw") &&
      !test.ends_with("get_bw")) {
    run.warnings.emplace_back(
        "under -V a second thread checks this stream; it needs a second CPU, and UCX_TLS=self "
        "cannot reach it");
  }
  return run;
}

}  // namespace

ToolFamily ucx_perftest_family(const Inventory& inventory) {
  ToolFamily family{{"ucx_perftest"}, {}, "[HOST]", translate, spell_out_error_modes, false};
  for (const Option* option : option_table(inventory)) {
    if (option->letter == 0 || option->topic == Topic::internal) continue;
    std::string_view help = option->help;
    if (option->letter == 'n') help = "iterations (1000000); 0 runs until interrupted";
    if (option->letter == 'w') help = "warm-up iterations (10000), for at most about 100 ms";
    if (option->letter == 'l') help = "one thread, with an endpoint to itself";
    family.flags.push_back({option->letter, option->name, option->value, help});
  }
  family.flags.push_back({'V', "", "", "check every message, and not only the last"});
  family.flags.push_back({'P', "", "0|1", "0 ignores a launcher, which is otherwise detected"});
  return family;
}

}  // namespace perftest::cli
