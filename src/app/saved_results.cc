#include "app/saved_results.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "analysis/accept/cluster_judge.h"
#include "analysis/comparison.h"
#include "analysis/matching.h"
#include "analysis/systems.h"
#include "app/formats.h"
#include "app/save_file.h"
#include "output/acceptance.h"
#include "output/comparison_formats.h"
#include "output/html/page.h"
#include "output/json_reader.h"

namespace perftest::app {
namespace {

// A file lists its verdicts in the order of its rows. Takes those of this row from the front.
std::span<const Verdict> take_verdicts(std::span<const Verdict>& remaining,
                                       std::span<const Record> row) {
  std::set<int> slow_ranks;
  for (const Record& record : row) {
    if (record.has_note(Note::outlier)) slow_ranks.insert(record.ranks.begin(), record.ranks.end());
  }
  const auto is_slow = [&](int rank) { return slow_ranks.contains(rank); };
  std::set<std::string> texts;
  const auto belongs = [&](const Verdict& verdict) {
    return verdict.name == row.front().name && verdict.size_bytes == row.front().size &&
           std::ranges::all_of(verdict.ranks, is_slow) &&
           texts.insert(verdict.text.substr(0, verdict.text.rfind(", at "))).second;
  };
  std::size_t count = 0;
  while (count < remaining.size() && belongs(remaining[count])) ++count;
  return std::exchange(remaining, remaining.subspan(count)).first(count);
}

// ucx_perftest's layouts label a row only in a batch or a sweep, and name the kind of its time.
void fit_ucx_style(std::span<const Document> documents, output::UcxStyle& style) {
  std::map<std::string, std::optional<std::uint64_t>> sizes;  // the first of each name
  bool has_own_names = false;
  style.says_latency = true;
  for (const Document& document : documents) {
    for (const Record& record : document.records) {
      has_own_names |= record.name != record.test;
      style.shows_size |= sizes.emplace(record.name, record.size).first->second != record.size;
      style.says_latency &= !record.is_ok() || metric_of(record) == Metric::latency;
    }
  }
  if (has_own_names || sizes.size() > 1) style.batch_files = {"name"};
}

// The judge of --accept goes by the order of the results, so there each is a row by itself.
std::vector<std::vector<const Record*>> rows_to_print(const Document& document) {
  if (!document.system.acceptance) return analysis::group_by_row(document.records);
  std::vector<std::vector<const Record*>> rows;
  rows.reserve(document.records.size());
  for (const Record& record : document.records) rows.push_back({&record});
  return rows;
}

std::string points_of(std::span<const Record> row, output::Printer& printer) {
  std::string text;
  for (const Record& record : row) {
    for (const Point& point : record.series) text += printer.point(record, point, "");
  }
  return text;
}

// Prints the documents as one run, on the system of the first.
void print_as_one_run(std::span<const Document> documents, const cli::RunOptions& options,
                      const Inventory& inventory, Console& console) {
  PrinterSetup setup = printer_setup(options, inventory);
  setup.version = documents.front().version;
  fit_ucx_style(documents, setup.ucx_style);
  const auto printer = make_printer(options.chosen_format(), setup);

  System system = documents.front().system;
  system.verdicts.clear();
  // The pairs of two files would have the same numbers, and a conclusion is about one file.
  if (documents.size() > 1) {
    system.ab.reset();
    system.acceptance.reset();
  }
  for (const Document& document : documents) {
    const std::vector<Verdict>& verdicts = document.system.verdicts;
    system.verdicts.insert(system.verdicts.end(), verdicts.begin(), verdicts.end());
    for (const Record& record : document.records) {
      printer->expect(record,
                      record.latency_us ? record.latency_us->percentile_rank : std::nullopt);
    }
  }

  console.print(printer->begin(system));
  for (const Document& document : documents) {
    std::span<const Verdict> verdicts = document.system.verdicts;
    for (const std::vector<const Record*>& members : rows_to_print(document)) {
      // The pairs of a row that was cut short may lie apart in the file.
      const bool are_adjacent = members.back() - members.front() + 1 == std::ssize(members);
      std::vector<Record> gathered;
      if (!are_adjacent) {
        for (const Record* member : members) gathered.push_back(*member);
      }
      const std::span<const Record> row(are_adjacent ? members.front() : gathered.data(),
                                        members.size());
      const std::span<const std::string> labels(&row.front().name,
                                                setup.ucx_style.batch_files.size());
      console.print(points_of(row, *printer));
      console.print(printer->row({row, take_verdicts(verdicts, row), labels}));
      if (options.chosen_format() == "ucx" && !row.front().is_ok()) {
        console.complain(summary_of(row.front()));
      }
    }
  }
  console.print(printer->end(system));
  for (const std::string& remark : printer->remarks()) console.complain(remark);
}

// A file of --accept is judged anew from its results.
Document load_and_judge(const std::string& file) {
  Document document = output::load_document(file);
  if (document.system.acceptance) {
    analysis::enter_judgement(analysis::ClusterJudge(document).judge(), document.system);
  }
  return document;
}

// The table of a file that --ab wrote is its comparison, and that of --accept its conclusion.
void print_table(const Document& document, const cli::RunOptions& options,
                 const Inventory& inventory, Console& console) {
  if (document.system.acceptance) {
    const analysis::ClusterJudge judge(document);
    return console.print(output::figures_as_text(judge, judge.judge()) +
                         output::conclusion_as_text(document.system));
  }
  if (!document.system.ab) return print_as_one_run({&document, 1}, options, inventory, console);
  const auto [a, b] = analysis::sides_of(document);
  const analysis::Rules rules{.criteria = document.system.ab->criteria, .is_paired = true};
  console.print(output::comparison_as_table(analysis::compare(a, b, rules)));
}

}  // namespace

ExitCode show_files(const cli::RunOptions& options, const Inventory& inventory, Console& console) {
  std::vector<Document> documents;
  documents.reserve(options.files.size());
  for (const std::string& file : options.files) documents.push_back(load_and_judge(file));

  if (options.chosen_format() == "table") {
    for (const Document& document : documents) {
      if (documents.size() > 1) {
        console.print(
            fmt::format("{}{}:\n", &document == documents.data() ? "" : "\n", document.file));
      }
      print_table(document, options, inventory, console);
    }
    return ExitCode::success;
  }
  for (const Document& document : documents) {
    if (options.chosen_format() != "json") break;
    if (analysis::system_differences(documents.front(), document).empty()) continue;
    console.complain(
        fmt::format("warning: {} ran on another system than {}, whose `system` is shown",
                    document.file, documents.front().file));
  }
  print_as_one_run(documents, options, inventory, console);
  return ExitCode::success;
}

ExitCode write_report(const cli::RunOptions& options) {
  std::vector<Document> documents;
  for (const std::string& file : options.files) {
    std::error_code absent;
    if (std::filesystem::equivalent(options.report, file, absent)) {
      throw UsageError(fmt::format("--report {}: would overwrite the input {}; name another file",
                                   options.report, file));
    }
    documents.push_back(load_and_judge(file));
  }
  SaveFile("--report", options.report).write(output::html::report_page(std::move(documents)));
  return ExitCode::success;
}

}  // namespace perftest::app
