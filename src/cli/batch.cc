#include "cli/batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/errors.h"
#include "core/text.h"

namespace perftest::cli {
namespace {

constexpr std::size_t kMaxLineBytes = std::size_t{64} * 1024;
constexpr std::string_view kBlanks = " \t\v\f";

// Word processors replace plain dashes and quotes with typographic ones.
void reject_lookalikes(std::string_view word) {
  for (const std::string_view dash : {"\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2212"}) {
    if (word.starts_with(dash)) {
      throw UsageError(fmt::format("'{}' starts with a typographic dash; type a plain -", word));
    }
  }
  for (const std::string_view quote : {"\u2018", "\u2019", "\u201c", "\u201d", "\u201e"}) {
    if (word.starts_with(quote)) {
      throw UsageError(fmt::format("'{}' starts with a typographic quote; type a plain \"", word));
    }
  }
}

// Takes a word off the front of `line`. A quote counts only at the start of the word, or after the
// = of an option.
std::string take_word(std::string_view& line, bool& quoted) {
  std::string_view plain = line.substr(0, line.find_first_of(kBlanks));
  const std::size_t opening = plain.starts_with("--") ? plain.find('=') + 1 : 0;
  quoted = opening < plain.size() && (plain[opening] == '"' || plain[opening] == '\'');
  if (!quoted) {
    reject_lookalikes(plain);
    line.remove_prefix(plain.size());
    return std::string(plain);
  }
  const std::size_t closing = line.find(line[opening], opening + 1);
  if (closing == std::string_view::npos) {
    throw UsageError(fmt::format("the quote that opens {} is not closed", plain));
  }
  std::string word(line.substr(0, opening));
  word += line.substr(opening + 1, closing - opening - 1);
  line.remove_prefix(closing + 1);
  if (!line.empty() && kBlanks.find(line.front()) == std::string_view::npos) {
    throw UsageError(fmt::format("the quote that closes '{}' needs a blank after it", word));
  }
  return word;
}

// Appends the words of one physical line. True if the line goes on in the next.
bool take_words(std::string_view line, std::vector<std::string>& words) {
  bool goes_on = false;
  for (;;) {
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(kBlanks)));
    if (line.empty() || line.starts_with('#')) break;
    bool quoted = false;
    words.push_back(take_word(line, quoted));
    goes_on = !quoted && words.back().ends_with('\\');
  }
  if (goes_on) words.back().pop_back();
  if (goes_on && words.back().empty()) words.pop_back();
  return goes_on;
}

void fill(BatchLine& line, std::vector<std::string> words, Parser& parser,
          const Inventory& inventory) {
  if (!words.front().starts_with('-')) {
    line.label = words.front();
    words.erase(words.begin());
  }
  ParsedWords parsed = parser.parse(words);
  if (!parsed.operands.empty()) {
    throw UsageError(fmt::format(
        "unexpected word '{}'; a label is one word or quoted, and a comment starts with #",
        parsed.operands.front()));
  }
  SpecBuilder builder{inventory};
  for (Setting& setting : parsed.settings) {
    if (setting.option->name == "loopback")
      setting = {find_shared_option("to-itself"), "", /*by_letter=*/true};
    if (!setting.option->is_per_row()) {
      throw UsageError(setting.spelling() +
                       ": applies to the whole run; give it on the command line");
    }
    setting.apply(builder);
  }
  line.settings = std::move(parsed.settings);
}

}  // namespace

std::vector<std::string> split_words(std::string_view line) {
  std::vector<std::string> words;
  take_words(line, words);
  return words;
}

std::vector<BatchLine> parse_batch(std::string_view text, const std::string& file, Parser& parser,
                                   const Inventory& inventory) {
  const std::vector<std::string_view> physical = split(text, '\n');
  const auto is_row = [](std::string_view line) {
    const std::size_t start = line.find_first_not_of(kBlanks);
    return start != std::string_view::npos && line[start] != '#' &&
           line.find('\\') == std::string_view::npos;
  };
  if (static_cast<std::size_t>(std::ranges::count_if(physical, is_row)) > kMaxRows) {
    throw UsageError(fmt::format("-b {}: a run has at most {} rows", file, kMaxRows));
  }
  std::vector<BatchLine> lines;
  for (std::size_t next = 0; next < physical.size();) {
    const std::size_t number = next + 1;
    try {
      std::vector<std::string> words;
      std::size_t bytes = 0;
      for (bool goes_on = true; goes_on && next < physical.size(); ++next) {
        bytes += physical[next].size();
        if (bytes > kMaxLineBytes) throw UsageError("a line has at most 64 KiB");
        goes_on = take_words(physical[next], words);
      }
      if (words.empty()) continue;
      BatchLine& line = lines.emplace_back();
      line.place = fmt::format("{}:{}", file, number);
      fill(line, std::move(words), parser, inventory);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}:{}: {}", file, number, error.what()));
    }
  }
  if (lines.empty()) throw UsageError(fmt::format("-b {}: the file has no tests", file));
  return lines;
}

}  // namespace perftest::cli
