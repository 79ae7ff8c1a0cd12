#include "cli/batch.h"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "core/errors.h"
#include "core/text.h"

namespace perftest::cli {
namespace {

// Appends the words of one physical line. True if the line goes on in the next.
bool take_words(std::string_view line, std::vector<std::string>& words) {
  const std::size_t before = words.size();
  std::istringstream stream{std::string(line)};
  for (std::string word; stream >> word && !word.starts_with('#');) words.push_back(word);
  if (words.size() == before || !words.back().ends_with('\\')) return false;
  words.back().pop_back();
  if (words.back().empty()) words.pop_back();
  return true;
}

void fill(BatchLine& line, std::vector<std::string> words, Parser& parser,
          const Inventory& inventory) {
  if (!words.front().starts_with('-')) {
    line.label = words.front();
    words.erase(words.begin());
  }
  ParsedWords parsed = parser.parse(words);
  if (!parsed.operands.empty()) {
    throw UsageError(
        fmt::format("unexpected word '{}'; a label is one word, and a comment starts with #",
                    parsed.operands.front()));
  }
  Draft draft{inventory};
  for (const Setting& setting : parsed.settings) {
    if (!setting.option->is_per_row()) {
      throw UsageError(setting.spelling() +
                       ": applies to the whole run; give it on the command line");
    }
    setting.apply(draft);
  }
  line.settings = std::move(parsed.settings);
}

}  // namespace

std::vector<BatchLine> parse_batch(std::string_view text, const std::string& file, Parser& parser,
                                   const Inventory& inventory) {
  const std::vector<std::string_view> physical = split(text, '\n');
  std::vector<BatchLine> lines;
  for (std::size_t next = 0; next < physical.size();) {
    const std::size_t number = next + 1;
    std::vector<std::string> words;
    while (next < physical.size() && take_words(physical[next++], words)) {
    }
    if (words.empty()) continue;

    BatchLine& line = lines.emplace_back();
    line.place = fmt::format("{}:{}", file, number);
    try {
      fill(line, std::move(words), parser, inventory);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", line.place, error.what()));
    }
  }
  if (lines.empty()) throw UsageError(fmt::format("-b {}: the file has no tests", file));
  return lines;
}

}  // namespace perftest::cli
