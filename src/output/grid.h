// Rows and columns of plain text, laid out for a terminal, Markdown or HTML.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perftest::output {

struct Heading {
  std::string_view title;
  bool is_figure = false;  // aligned to the right
};

// Each layout escapes the cells, and leaves out the columns in which all are empty.
struct Grid {
  std::vector<Heading> headings;
  std::vector<std::vector<std::string>> lines{};  // each with a cell for every heading

  std::string as_text() const;
  std::string as_markdown() const;
  std::string as_html() const;
};

std::string escape_markdown(std::string_view text);

// Safe in an element and in a quoted attribute.
std::string escape_html(std::string_view text);

}  // namespace perftest::output
