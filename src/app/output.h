// Takes the results of a run to standard output and the saved files, as they come.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "app/console.h"
#include "app/save_file.h"
#include "cli/plan.h"
#include "core/progress.h"
#include "core/trace.h"
#include "output/printer.h"
#include "output/progress_line.h"

namespace perftest::app {

// A destination that fails is complained about and does not keep results from the others.
class Output {
 public:
  // Throws UsageError if --save or --trace cannot work. The plan outlives this.
  Output(Console& console, const cli::CommandLine& line, const cli::Plan& plan);

  void begin(std::string launch, std::vector<HostInfo> hosts);
  // Before each round of each row.
  void start_row(std::size_t row, std::size_t round);
  void show(const Progress& progress);
  // One for each row, in the plan's order.
  void add(Outcome outcome);
  // Saves the rows so far, and for the others what `unfinished` gives, if that is due.
  void keep_safe(const std::function<std::vector<Result>(std::size_t row)>& unfinished);
  void end(std::span<const TraceSpan> spans = {});

  std::size_t rows_added() const { return added_; }
  std::size_t running_row() const { return running_; }
  bool failed() const { return print_failed_ || save_failed_; }
  bool has_destination() const { return !print_failed_ || save_.has_value(); }
  // Then a row that was skipped leaves no line.
  bool omits_reasons() const { return options_.chosen_format() == cli::Format::ucx; }

 private:
  void print(const std::string& text);
  void write(const SaveFile& file, const std::string& text);

  Console& console_;
  const cli::RunOptions& options_;
  const cli::Plan& plan_;
  std::unique_ptr<output::Printer> printer_;
  std::optional<SaveFile> save_;
  std::optional<SaveFile> trace_;
  System system_;
  std::vector<Result> results_;
  std::size_t added_ = 0;
  std::size_t running_ = 0;
  output::RunProgress standing_;
  std::chrono::steady_clock::time_point start_;
  std::chrono::steady_clock::time_point next_save_;
  bool print_failed_ = false;
  bool save_failed_ = false;
};

}  // namespace perftest::app
