#include "cli/tools/tool.h"

#include <getopt.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "core/text.h"

namespace perftest::cli {
namespace {

// What getopt_long() returns for an operand, and from where on for perftest's own options. Each of
// those has a value of its own, or an abbreviation of two would not count as ambiguous.
constexpr int kOperand = 1;
constexpr int kFirstOwnOption = 256;

int argument_rule(std::string_view placeholder) {
  if (placeholder.empty()) return no_argument;
  return placeholder.starts_with('[') && placeholder.ends_with(']') ? optional_argument
                                                                    : required_argument;
}

struct GetoptTables {
  GetoptTables(std::span<const ToolFlag> flags, const Inventory& inventory) {
    for (const ToolFlag& flag : flags) {
      const int rule = argument_rule(flag.value);
      letters += flag.letter;
      letters += rule == optional_argument ? "::" : rule == required_argument ? ":" : "";
      if (!flag.name.empty()) add(flag.name, rule, flag.letter);
    }
    for (const Option* own : option_table(inventory)) {
      if (own->topic == Topic::internal || std::ranges::count(names, own->name) > 0) continue;
      add(own->name, own->value.empty() ? no_argument : required_argument,
          kFirstOwnOption + static_cast<int>(options.size()));
    }
    options.push_back({});
  }

  void add(std::string_view name, int rule, int result) {
    options.push_back({names.emplace_back(name).c_str(), rule, nullptr, result});
  }

  std::string letters = "-:";  // operands come in their order, and errors are not printed
  std::deque<std::string> names;
  std::vector<option> options;
};

void require_honoured(const ToolFlag& flag, const std::string& value) {
  if (!flag.is_refused() || std::ranges::count(split(flag.only, ','), lowercase(value)) > 0) return;
  throw UsageError(fmt::format("-{}{}{} (--{}) is not supported: {}", flag.letter,
                               value.empty() ? "" : " ", value, flag.name, flag.help));
}

}  // namespace

ToolWords::ToolWords(std::span<const ToolFlag> flags, std::vector<std::string> words,
                     const Inventory& inventory) {
  const GetoptTables tables(flags, inventory);
  words.insert(words.begin(), "");
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (std::string& word : words) pointers.push_back(word.data());

  optind = 0;
  for (int index = 0, result = 0;
       // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has started
       (result = ::getopt_long(static_cast<int>(pointers.size()), pointers.data(),
                               tables.letters.c_str(), tables.options.data(), &index)) != -1;) {
    const std::string value = optarg != nullptr ? optarg : "";
    const std::string& word = words.at(static_cast<std::size_t>(optind - 1));
    if (result == ':') throw UsageError(word + ": needs a value");
    if (result == '?') {
      const bool is_letter = optopt != 0 && !word.starts_with("--");
      throw UsageError(
          fmt::format("{}: no such flag; -h lists them",
                      is_letter ? fmt::format("-{}", static_cast<char>(optopt)) : word));
    }
    if (result == kOperand) {
      operands.push_back(value);
    } else if (result >= kFirstOwnOption) {
      own_words.push_back("--" + tables.names.at(static_cast<std::size_t>(index)));
      if (optarg != nullptr) own_words.push_back(value);
    } else {
      require_honoured(*std::ranges::find(flags, result, &ToolFlag::letter), value);
      given.push_back({static_cast<char>(result), value});
    }
  }
  operands.insert(operands.end(), words.begin() + optind, words.end());
}

std::optional<std::string> ToolWords::last(char letter) const {
  std::optional<std::string> value;
  for (const Given& each : given) {
    if (each.letter == letter) value = each.value;
  }
  return value;
}

void ToolWords::refuse(char letter, std::string_view why) const {
  if (has(letter)) throw UsageError(fmt::format("-{} is not supported here: {}", letter, why));
}

bool has_only_amd_gpus() {
  std::error_code ignored;
  return std::filesystem::exists("/dev/kfd", ignored) &&
         !std::filesystem::exists("/dev/nvidiactl", ignored);
}

std::optional<std::string> ToolCall::own_value(std::string_view option) const {
  std::optional<std::string> value;
  for (const Setting& setting : own) {
    if (setting.option->name == option) value = lowercase(setting.value);
  }
  return value;
}

}  // namespace perftest::cli
