// Takes the results of a run to standard output and the saved file, as they come.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "app/console.h"
#include "app/save_file.h"
#include "cli/plan.h"
#include "core/progress.h"
#include "report/printer.h"

namespace perftest::app {

// A destination that fails is complained about and does not keep results from the other.
class Output {
 public:
  // Throws UsageError if --save cannot work.
  Output(Console& console, const cli::RunOptions& options, const cli::Plan& plan);

  void begin(std::string launch, std::vector<HostInfo> hosts);
  void show(const Progress& progress);
  // The results come in the plan's order, one for each row.
  void add(Result result);
  void end();

  const std::vector<Result>& results() const { return results_; }
  bool failed() const { return print_failed_ || save_failed_; }
  bool has_destination() const { return !print_failed_ || save_.has_value(); }

 private:
  void save() const;
  void print(const std::string& text);

  Console& console_;
  std::unique_ptr<report::Printer> printer_;
  std::optional<SaveFile> save_;
  System system_;
  std::vector<Result> results_;  // planned until they are added
  std::size_t added_ = 0;
  std::chrono::steady_clock::time_point next_save_;
  bool print_failed_ = false;
  bool save_failed_ = false;
};

}  // namespace perftest::app
