// The parts of the report. Each returns HTML, or nothing if the documents have nothing for it.
#pragma once

#include <span>
#include <string>

#include "core/document.h"
#include "output/grid.h"

namespace perftest::output::html {

using Documents = std::span<const Document>;

// The verdicts of a document that --ab wrote.
std::string ab_section(const Document& document);

// The parts for a document that --accept wrote, which has been judged.
struct AcceptSections {
  std::string conclusion, links, nodes, evidence;
};
AcceptSections accept_sections(const Document& document);

// Plots.
std::string series_section(Documents documents);
std::string load_section(Documents documents);
std::string sweeps_section(Documents documents);
std::string varied_section(Documents documents);
std::string single_sizes_section(Documents documents);
std::string tails_section(Documents documents);
std::string all_pairs_section(Documents documents);

// The table with at most `most` lines, and a count of those that are left out.
std::string bounded_table(Grid grid, std::size_t most);

// Tables.
std::string attention_section(Documents documents);
std::string survey_section(Documents documents);
std::string rows_section(Documents documents);
std::string notes_section(Documents documents);
std::string system_section(Documents documents);

// What tells a document's rows from the others': empty if there are no others.
inline std::string label_among(Documents documents, const Document& document) {
  return documents.size() > 1 ? document.file : "";
}

}  // namespace perftest::output::html
