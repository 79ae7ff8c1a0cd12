#include "app/output.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <iterator>
#include <utility>

#include "core/errors.h"
#include "output/trace.h"
#include "output/ucx_layout.h"

namespace perftest::app {
namespace {

std::unique_ptr<output::Printer> make_printer(const cli::CommandLine& line, const cli::Plan& plan) {
  const cli::RunOptions& options = line.run;
  const cli::Format format = options.chosen_format();
  if (format == cli::Format::csv) return output::make_csv_printer();
  if (format == cli::Format::json) return output::make_json_printer();
  // ucx_perftest's layouts have no place for a row without figures.
  if (format != cli::Format::ucx || options.action == cli::Action::dry_run)
    return output::make_table_printer();
  for (const cli::Row& row : plan.rows) {
    if (!row.spec.test->has_transport || row.spec.pairing == Pairing::all_pairs) {
      throw UsageError(fmt::format(
          "ucx_perftest's layouts (-f, -v, -N, --format ucx) have no place for the results of {}; "
          "use --format table, csv or json",
          !row.spec.test->has_transport ? row.spec.test->name : "--all-pairs"));
    }
  }
  // The title and the banner go by the command line's -t alone.
  const TestInfo* named = line.test;
  output::UcxStyle style{options.final_only,
                         options.as_csv,
                         options.groups_digits,
                         options.extra_info,
                         named != nullptr && named->pattern != Pattern::stream,
                         named != nullptr && options.loopback,
                         plan.has_sweep};
  for (const cli::BatchSource& source : options.batches) style.batch_files.push_back(source.name);
  return output::make_ucx_printer(std::move(style));
}

}  // namespace

Output::Output(Console& console, const cli::CommandLine& line, const cli::Plan& plan)
    : console_(console), options_(line.run), plan_(plan), printer_(make_printer(line, plan)) {
  if (options_.save) save_.emplace("--save", *options_.save);
  if (options_.trace && options_.action == cli::Action::run)
    trace_.emplace("--trace", *options_.trace);
  if (save_ && trace_ && save_->is_same_as(*trace_)) {
    throw UsageError("--save and --trace name the same file; give each its own");
  }
}

void Output::begin(std::string launch, std::vector<HostInfo> hosts) {
  system_ = {fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))), std::move(launch),
             std::move(hosts)};
  results_.reserve(plan_.rows.size());
  for (const cli::Row& row : plan_.rows) results_.push_back({row.spec});
  print(printer_->begin(system_, results_));
  results_.clear();
  start_ = std::chrono::steady_clock::now();
}

void Output::start_row(std::size_t row, std::size_t round) {
  running_ = row;
  standing_ = {round * plan_.rows.size() + row, options_.rounds * plan_.rows.size(),
               std::chrono::steady_clock::now() - start_};
}

void Output::show(const Progress& progress) {
  const Spec& spec = plan_.rows.at(running_).spec;
  // Only where those are the totals that the row will end with.
  const bool is_whole = options_.rounds == 1 &&
                        (spec.pairing == Pairing::first_last || spec.pairing == Pairing::itself);
  if (progress.so_far != nullptr && is_whole) print(printer_->interim(spec, *progress.so_far));
  if (console_.wants_progress())
    console_.show_progress(output::progress_line(spec, standing_, progress));
}

void Output::add(Outcome outcome) {
  print(printer_->outcome(outcome));
  std::ranges::move(outcome.results, std::back_inserter(results_));
  std::ranges::move(outcome.verdicts, std::back_inserter(system_.verdicts));
  ++added_;
}

// A scheduler may kill the job without warning. Saving takes a twentieth of the time at most.
void Output::keep_safe(const std::function<std::vector<Result>(std::size_t row)>& unfinished) {
  const auto start = std::chrono::steady_clock::now();
  if (!save_ || !save_->is_replaceable() || start < next_save_) return;
  const std::size_t finished = results_.size();
  for (std::size_t row = added_; row < plan_.rows.size(); ++row) {
    std::ranges::move(unfinished(row), std::back_inserter(results_));
  }
  try {
    save_->write(output::make_json_printer()->end(system_, results_));
  } catch (const std::exception&) {
    // end() tries again, and complains.
  }
  results_.resize(finished);
  next_save_ = start + 20 * (std::chrono::steady_clock::now() - start);
}

void Output::end(std::span<const TraceSpan> spans) {
  if (save_) write(*save_, output::make_json_printer()->end(system_, results_));
  print(printer_->end(system_, results_));
  if (trace_) write(*trace_, output::trace_text(system_.hosts, spans));
}

void Output::write(const SaveFile& file, const std::string& text) {
  try {
    file.write(text);
  } catch (const std::exception& error) {
    save_failed_ = true;
    console_.complain(error.what());
  }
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
