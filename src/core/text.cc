#include "core/text.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <limits>
#include <numeric>
#include <utility>

namespace perftest {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replace = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replace, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

bool starts_with_any(std::string_view text, std::span<const std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

bool list_allows(std::string_view list, std::initializer_list<std::string_view> aliases,
                 std::initializer_list<std::string_view> members) {
  if (list.empty() || list == "all") return true;
  const bool excludes = list.starts_with('^');
  const bool is_listed =
      std::ranges::any_of(split(list.substr(excludes ? 1 : 0), ','), [&](std::string_view name) {
        const auto begins_name = [&](std::string_view start) { return name.starts_with(start); };
        return std::ranges::count(aliases, name) > 0 ||
               (!excludes && std::ranges::any_of(members, begins_name));
      });
  return is_listed != excludes;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  std::string joined;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0) joined += separator;
    joined += pieces[i];
  }
  return joined;
}

std::string list_names(std::span<const std::string> names, std::size_t most) {
  if (names.size() < 2) return join(names, "");
  if (names.size() <= most)
    return join(names.first(names.size() - 1), ", ") + " and " + names.back();
  return fmt::format("{} and {} more", join(names.first(most), ", "), names.size() - most);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string per_side(std::string_view initiator, std::string_view target) {
  std::string text(initiator);
  if (initiator != target) text.append(",").append(target);
  return text;
}

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t kShortestPart = 3;
  std::string best;
  std::size_t best_distance = std::max<std::size_t>(word.size() / 4, 1) + 1;
  for (const std::string& candidate : candidates) {
    const bool is_start = word.size() >= kShortestPart && candidate.starts_with(word);
    const std::size_t distance = is_start ? 0 : edit_distance(word, candidate);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string suggestion(std::string_view word, std::span<const std::string> candidates) {
  const std::string best = nearest(word, candidates);
  return best.empty() ? "" : "; the nearest is " + best;
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    // U+0080 to U+009F are controls too; UTF-8 spells them 0xc2 0x80 to 0xc2 0x9f.
    if (code >= 0x80 && code <= 0x9f && safe.ends_with('\xc2')) {
      safe.back() = '?';
    } else {
      safe += code < 0x20 || code == 0x7f ? '?' : letter;
    }
  }
  return safe;
}

std::size_t display_width(std::string_view text) {
  // fmt pads by the columns that a terminal gives each character, of which no byte has over two.
  const std::size_t field = 2 * text.size();
  return field - (fmt::formatted_size("{:{}}", text, field) - text.size());
}

std::string pad(std::string text, std::size_t width, bool to_the_right) {
  const std::size_t spaces = width - std::min(width, display_width(text));
  text.insert(to_the_right ? 0 : text.size(), spaces, ' ');
  return text;
}

std::string wrap(std::string_view start, std::string_view text) {
  const std::size_t indent = std::max<std::size_t>(display_width(start), 2);
  std::string lines(start);
  std::size_t column = display_width(start);
  bool is_first = true;
  for (const std::string_view word : split(text, ' ')) {
    const std::size_t width = display_width(word);
    if (!is_first && column + 1 + width > kLineColumns) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (!is_first) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += width;
    is_first = false;
  }
  return lines + '\n';
}

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

std::string trim_end(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text;
}

}  // namespace perftest
