#include "app/saved_results.h"

#include <fmt/format.h>

#include <filesystem>

#include "app/save_file.h"
#include "saved/comparison.h"
#include "saved/load.h"
#include "saved/page.h"

namespace perftest::app {

ExitCode compare_files(const cli::RunOptions& options, Console& console) {
  const saved::Document before = saved::load_document(options.files.at(0));
  const saved::Document after = saved::load_document(options.files.at(1));
  const saved::Comparison comparison =
      saved::compare(before, after, options.tolerance, options.strict);
  console.print(options.format == cli::Format::json ? saved::comparison_as_json(comparison)
                : options.format == cli::Format::markdown
                    ? saved::comparison_as_markdown(comparison)
                    : saved::comparison_as_table(comparison));
  if (!comparison.has_comparable_rows()) {
    throw UsageError(
        fmt::format("nothing to compare: no row was measured in both {} and {}; run the same "
                    "tests for both",
                    before.file, after.file));
  }
  return comparison.has_regression() ? ExitCode::regression : ExitCode::success;
}

ExitCode write_report(const cli::RunOptions& options) {
  std::vector<saved::Document> documents;
  for (const std::string& file : options.files) {
    std::error_code absent;
    if (std::filesystem::equivalent(options.report, file, absent)) {
      throw UsageError(fmt::format("--report {}: would overwrite the input {}; name another file",
                                   options.report, file));
    }
    documents.push_back(saved::load_document(file));
  }
  SaveFile("--report", options.report).write(saved::report_page(std::move(documents)));
  return ExitCode::success;
}

}  // namespace perftest::app
