#include "output/html/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "analysis/runs.h"
#include "analysis/settings.h"
#include "core/text.h"
#include "output/grid.h"
#include "output/html/page_style.h"
#include "output/html/sections.h"

namespace perftest::output::html {
namespace {

struct Section {
  std::string_view id;
  std::string_view title;
  std::string (*content)(Documents);
  bool is_for_accept_too = false;  // the other sections leave out the documents of --accept
};

constexpr auto kSections = std::to_array<Section>({
    {"attention", "Needs attention", attention_section},
    {"series", "Over time", series_section},
    {"load", "Under load", load_section},
    {"varied", "Values of --vary", varied_section},
    {"sweeps", "Against size", sweeps_section},
    {"sizes", "At one size", single_sizes_section},
    {"tails", "Latency tails", tails_section},
    {"pairs", "All pairs", all_pairs_section},
    {"survey", "Survey", survey_section},
    {"rows", "All rows", rows_section, true},
    {"notes", "Notes", notes_section, true},
    {"system", "System", system_section, true},
});

// The folders that all the files share say nothing, and may be private.
void drop_shared_folders(std::vector<Document>& documents) {
  while (!documents.empty()) {
    const std::string& first = documents.front().file;
    const std::string folder = first.substr(0, first.find('/') + 1);
    const auto is_inside = [&](const Document& each) { return each.file.starts_with(folder); };
    if (folder.empty() || !std::all_of(documents.begin(), documents.end(), is_inside)) return;
    for (Document& document : documents) document.file.erase(0, folder.size());
  }
}

std::string count_statuses(Documents documents) {
  std::map<std::string, std::size_t> counts;
  for (const Document& document : documents) {
    for (const Record& row : document.records) {
      ++counts[row.limit_missed.empty() ? std::string(name_of(row.status)) : "missed a limit"];
    }
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) {
    parts.insert(status == "ok" ? parts.begin() : parts.end(), fmt::format("{} {}", count, status));
  }
  return parts.empty() ? "none" : join(parts, ", ");
}

std::string count_findings(Documents documents) {
  std::size_t missed = 0;
  std::size_t verdicts = 0;
  for (const Document& document : documents) {
    verdicts += document.system.verdicts.size();
    for (const Record& row : document.records) missed += row.limit_missed.empty() ? 0U : 1U;
  }
  const std::string text = count_of(missed, "missed limit") + ", " + count_of(verdicts, "verdict");
  return missed + verdicts > 0 ? fmt::format("<b class='alert'>{}</b>", text) : text;
}

// The sections of all documents of --accept together.
AcceptSections join_accept_sections(Documents accepted, bool names_files) {
  AcceptSections all;
  for (const Document& document : accepted) {
    const AcceptSections own = accept_sections(document);
    const std::string label =
        names_files ? fmt::format("<p><b>{}</b></p>", escape_html(document.file)) : "";
    for (const auto part : {&AcceptSections::conclusion, &AcceptSections::links,
                            &AcceptSections::nodes, &AcceptSections::evidence}) {
      if (!(own.*part).empty()) all.*part += label + own.*part;
    }
  }
  return all;
}

// Puts a document for each command in the place of each that --ab wrote. Returns the verdicts.
std::string take_comparisons(std::vector<Document>& documents) {
  std::string html;
  std::vector<Document> plain;
  for (Document& document : documents) {
    if (!document.system.ab) {
      plain.push_back(std::move(document));
      continue;
    }
    html += ab_section(document);
    for (const analysis::RunSet& side : analysis::sides_of(document)) {
      Document& typical = plain.emplace_back(analysis::typical_results(side));
      typical.file = analysis::join_present({label_among(documents, document), typical.file});
    }
  }
  documents = std::move(plain);
  return html;
}

}  // namespace

std::string report_page(std::vector<Document> documents) {
  drop_shared_folders(documents);
  std::vector<std::string> files;
  files.reserve(documents.size());
  for (const Document& document : documents) files.push_back(escape_html(document.file));

  std::string links;
  std::string body;
  const auto add = [&](std::string_view id, std::string_view title, const std::string& content) {
    if (content.empty()) return;
    links += fmt::format("<a href='#{}'>{}</a>", id, title);
    body += fmt::format("<section id='{}'><h2>{}</h2>{}</section>\n", id, title, content);
  };
  const std::string comparisons = take_comparisons(documents);
  const auto accepted =
      std::stable_partition(documents.begin(), documents.end(),
                            [](const Document& document) { return !document.system.acceptance; });
  const Documents plain(documents.begin(), accepted);
  const AcceptSections accept =
      join_accept_sections({accepted, documents.end()}, documents.size() > 1);
  add("result", "Acceptance", accept.conclusion);
  add("links", "Links", accept.links);
  add("nodes", "Nodes", accept.nodes);
  add("evidence", "Evidence", accept.evidence);
  add("ab", "B against A", comparisons);
  for (const Section& section : kSections) {
    add(section.id, section.title, section.content(section.is_for_accept_too ? documents : plain));
  }
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>perftest: {0}</title>
<style>{1}</style></head>
<body><header><h1>perftest report</h1><p>{0} &middot; {5} &middot; rows: {2}</p><nav>{3}</nav></header>
<main>
{4}</main></body></html>
)",
                     join(files, ", "), kPageStyle, escape_html(count_statuses(documents)), links,
                     body, count_findings(documents));
}

}  // namespace perftest::output::html
