#include "output/grid.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace perftest::output {
namespace {

// A longer cell pushes the rest of its own line along, and no other.
constexpr std::size_t kWidestColumn = 60;

// In HTML, a cell with more characters than this may wrap.
constexpr std::size_t kLongestUnwrapped = 32;

struct UsedColumn {
  std::size_t index;
  Heading heading;
  std::size_t width;
};

std::vector<UsedColumn> used_columns(const Grid& grid) {
  std::vector<UsedColumn> columns;
  for (std::size_t i = 0; i < grid.headings.size(); ++i) {
    std::size_t width = 0;
    for (const auto& line : grid.lines) width = std::max(width, display_width(line.at(i)));
    if (width == 0) continue;
    const Heading& heading = grid.headings[i];
    columns.push_back({i, heading, std::clamp(width, heading.title.size(), kWidestColumn)});
  }
  return columns;
}

}  // namespace

std::string Grid::as_text() const {
  const std::vector<UsedColumn> columns = used_columns(*this);
  std::string text;
  const auto add_line = [&](const auto& cell_of) {
    std::string line;
    for (const UsedColumn& column : columns) {
      line += pad(printable(cell_of(column)), column.width, column.heading.is_figure) + "  ";
    }
    text += trim_end(line) + '\n';
  };
  add_line([](const UsedColumn& column) { return column.heading.title; });
  for (const auto& line : lines) {
    add_line([&](const UsedColumn& column) { return line[column.index]; });
  }
  return text;
}

std::string Grid::as_markdown() const {
  const std::vector<UsedColumn> columns = used_columns(*this);
  std::string text = "|";
  for (const UsedColumn& column : columns) text += fmt::format(" {} |", column.heading.title);
  text += "\n|";
  for (const UsedColumn& column : columns) text += column.heading.is_figure ? "--:|" : "---|";
  for (const auto& line : lines) {
    text += "\n|";
    for (const UsedColumn& column : columns) {
      text += fmt::format(" {} |", escape_markdown(line[column.index]));
    }
  }
  return text + '\n';
}

std::string Grid::as_html() const {
  const std::vector<UsedColumn> columns = used_columns(*this);
  const auto cell = [](std::string_view tag, const UsedColumn& column, std::string_view text) {
    const char* style = column.heading.is_figure          ? " class='n'"
                        : text.size() > kLongestUnwrapped ? " class='long'"
                                                          : "";
    return fmt::format("<{0}{1}>{2}</{0}>", tag, style, escape_html(text));
  };
  std::string html = "<div class='table'><table><thead><tr>";
  for (const UsedColumn& column : columns) html += cell("th", column, column.heading.title);
  html += "</tr></thead><tbody>\n";
  for (const auto& line : lines) {
    html += "<tr>";
    for (const UsedColumn& column : columns) html += cell("td", column, line[column.index]);
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

std::string escape_markdown(std::string_view text) {
  const std::string plain = printable(text);
  const auto is_word_at = [&](std::size_t i) {
    return i < plain.size() &&
           ((plain[i] >= 'a' && plain[i] <= 'z') || (plain[i] >= 'A' && plain[i] <= 'Z') ||
            (plain[i] >= '0' && plain[i] <= '9'));
  };
  std::string escaped;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    // An underscore inside a word, as in put_bw, marks nothing up.
    const bool marks_up =
        plain[i] == '_' ? i == 0 || !is_word_at(i - 1) || !is_word_at(i + 1)
                        : std::string_view("\\`*[]<>|&~$").find(plain[i]) != std::string::npos;
    if (marks_up) escaped += '\\';
    escaped += plain[i];
  }
  return escaped;
}

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

}  // namespace perftest::output
