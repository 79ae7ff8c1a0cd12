#include "cli/parser.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>
#include <span>

#include "core/errors.h"
#include "core/text.h"

namespace perftest::cli {
namespace {

[[noreturn]] void reject_unknown(const std::string& word, const Inventory& inventory) {
  if (!word.starts_with("--")) {
    throw UsageError(fmt::format("{}: no such option; --help all lists them", word));
  }
  std::vector<std::string> names;
  for (const Option* option : option_table(inventory)) {
    if (option->topic < Topic::hidden) names.push_back(fmt::format("--{}", option->name));
  }
  throw UsageError(fmt::format("{}: no such option{}; --help all lists them", word,
                               suggestion(word.substr(0, word.find('=')), names)));
}

bool is_spelt_long(const Option& option, const std::vector<std::string>& words) {
  const std::string flag = fmt::format("--{}", option.name);
  return std::any_of(words.begin(), words.end(),
                     [&](const std::string& word) { return split(word, '=').front() == flag; });
}

// Options conflict if they are rivals. They may also conflict because --pair implies a number of
// ranks, and a test's name may imply a transport. A bad value is left for its setter to report.
bool contradict(const Setting& one, const Setting& other, const Inventory& inventory) {
  if (one.option->rival == other.option->name) return true;
  try {
    if (one.option->name == "pair" && other.option->name == "ranks") {
      RunOptions run;
      other.apply(run);
      return run.local_ranks != 2U;
    }
    if (one.option->name != "test" || other.option->name != "transport") return false;
    const std::string implied = inventory.find_test(one.value).transport;
    return !implied.empty() && implied != lowercase(other.value);
  } catch (const UsageError&) {
    return false;
  }
}

void reject_contradictions(const Settings& settings, const Inventory& inventory) {
  for (const Setting& one : settings) {
    for (const Setting& other : settings) {
      if (contradict(one, other, inventory)) {
        throw UsageError(fmt::format("{} and {} contradict each other; give one of them",
                                     one.spelling(), other.spelling()));
      }
    }
  }
}

}  // namespace

Parser::Parser(const Inventory& inventory)
    : inventory_(inventory), app_(std::make_unique<CLI::App>()) {
  app_->set_help_flag();
  app_->allow_extras();
  for (const Option* option : option_table(inventory)) {
    if (option->topic == Topic::internal) continue;
    std::string names = fmt::format("--{}", option->name);
    if (option->letter != 0) names += fmt::format(",-{}", option->letter);
    if (option->value.empty()) {
      app_->add_flag(names)->disable_flag_override();
    } else {
      app_->add_option(names)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
  }
}

Parser::~Parser() = default;

ParsedWords Parser::parse(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    // CLI11 would take the next word as the value of "--name=".
    const Option* option = word.starts_with("--") && word.find('=') != std::string::npos
                               ? find_option(word.substr(2, word.find('=') - 2), inventory_)
                               : nullptr;
    if (option != nullptr && (option->value.empty() || word.ends_with('='))) {
      throw UsageError(word + (option->value.empty() ? ": takes no value" : ": needs a value"));
    }
  }
  try {
    std::vector<std::string> reversed(words.rbegin(), words.rend());
    app_->parse(std::move(reversed));
  } catch (const CLI::ArgumentMismatch&) {
    throw UsageError(words.back() + ": needs a value");
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }

  ParsedWords parsed;
  for (const std::string& word : app_->remaining()) {
    if (word == "--") continue;
    if (word.starts_with('-') && word != "-") reject_unknown(word, inventory_);
    parsed.operands.push_back(word);
  }
  std::map<const CLI::Option*, std::size_t> taken;
  // CLI11 2.1 keeps the entries of earlier parses at the front.
  for (const CLI::Option* given : std::span(app_->parse_order()).last(app_->count_all())) {
    const Option& option = *find_option(given->get_lnames().front(), inventory_);
    parsed.settings.push_back({&option,
                               option.value.empty() ? "" : given->results().at(taken[given]++),
                               option.letter != 0 && !is_spelt_long(option, words)});
  }
  reject_contradictions(parsed.settings, inventory_);
  return parsed;
}

}  // namespace perftest::cli
