#include "app/output.h"

#include <fmt/chrono.h>

#include <ctime>
#include <utility>

#include "report/progress_line.h"

namespace perftest::app {
namespace {

std::unique_ptr<report::Printer> make_printer(cli::Format format) {
  if (format == cli::Format::csv) return report::make_csv_printer();
  if (format == cli::Format::json) return report::make_json_printer();
  return report::make_table_printer();
}

}  // namespace

Output::Output(Console& console, const cli::RunOptions& options, const cli::Plan& plan)
    : console_(console), printer_(make_printer(options.format.value_or(cli::Format::table))) {
  if (options.save) save_.emplace(*options.save);
  results_.reserve(plan.rows.size());
  for (const cli::Row& row : plan.rows) results_.push_back({row.spec});
}

void Output::begin(std::string launch, std::vector<HostInfo> hosts) {
  system_ = {fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))), std::move(launch),
             std::move(hosts)};
  print(printer_->begin(system_, results_));
}

void Output::show(const Progress& progress) {
  if (!console_.wants_progress()) return;
  console_.show_progress(
      report::progress_line(results_.at(added_).spec, added_, results_.size(), progress));
}

void Output::add(Result result) {
  print(printer_->row(result));
  const bool measured = result.figures.has_value();
  results_.at(added_++) = std::move(result);

  // A scheduler may kill the job without warning. Saving takes a twentieth of the time at most.
  const auto start = std::chrono::steady_clock::now();
  if (!measured || !save_ || !save_->is_replaceable() || start < next_save_) return;
  try {
    save();
  } catch (const std::exception&) {
    // end() tries again, and complains.
  }
  next_save_ = start + 20 * (std::chrono::steady_clock::now() - start);
}

void Output::save() const { save_->write(report::make_json_printer()->end(system_, results_)); }

void Output::end() {
  try {
    if (save_) save();
  } catch (const std::exception& error) {
    save_failed_ = true;
    console_.complain(error.what());
  }
  print(printer_->end(system_, results_));
}

void Output::print(const std::string& text) {
  try {
    if (!print_failed_) console_.print(text);
  } catch (const std::exception& error) {
    print_failed_ = true;
    console_.complain(error.what());
  }
}

}  // namespace perftest::app
