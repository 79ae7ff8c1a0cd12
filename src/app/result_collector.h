// Takes the results of a plan's rows as they come, judges them, and hands them to the writer.
#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/limits.h"
#include "app/console.h"
#include "app/exit_status.h"
#include "app/result_writer.h"
#include "cli/plan.h"
#include "core/progress.h"
#include "core/trace.h"
#include "output/progress_line.h"

namespace perftest::app {

// For one thread at a time.
class ResultCollector {
 public:
  // Throws UsageError if --save, --trace, --report or the format cannot work. Changes no file.
  // The arguments outlive this.
  ResultCollector(Console& console, const cli::CommandLine& line, const cli::Plan& plan,
                  const Inventory& inventory);
  ResultCollector(const ResultCollector&) = delete;
  ResultCollector& operator=(const ResultCollector&) = delete;

  // Replaces the file of --save by one with all rows planned.
  void save_plan(std::string launch, std::vector<HostInfo> hosts,
                 std::optional<Acceptance> acceptance = {});
  // The same, once all hosts are known, and prints the heading.
  void begin(std::string launch, std::vector<HostInfo> hosts,
             std::optional<Acceptance> acceptance = {});
  // In place of all the calls from begin() to end(), for a run that cannot start. The caller
  // complains, once for all rows.
  void fail_all(std::string launch, std::vector<HostInfo> hosts, const std::string& reason);

  // Before each round of each row.
  void start_row(std::size_t row, std::size_t round);
  void show(const Progress& progress);
  // Whether show() has a use for a running row's totals.
  bool shows_interim() { return options_.rounds == 1 && writer_.printer().shows_interim(); }

  // The next points of --every, for the result that update() will get with the same `index`.
  void add_points(std::size_t row, std::size_t index, const Record& planned,
                  std::span<const PointFigures> points);

  // A result is finished, or has one more round pooled in. Under --all-pairs, `index` is its place
  // among the row's results in the order of their ranks; otherwise it is 0.
  void update(std::size_t row, std::size_t index, const Record& record);

  // Once for each row, in the plan's order and after its updates, of which there is at least one.
  // A row that is not complete was not run to its end. It fails the run, and the caller says why.
  // Rows that differ only by --vary are printed together, once the best is known.
  void close_row(std::size_t row, bool is_complete);

  bool has_destination() const { return writer_.has_destination(); }
  // For --accept, which after begin() has results that are not those of the plan's rows.
  ResultWriter& writer() { return writer_; }

  // Writes the files and the closing output, and complains of the rows that went wrong.
  ExitCode end(std::span<const TraceSpan> spans);

 private:
  struct ClosedRow {
    std::size_t row;
    std::vector<Record> records{};
    std::vector<std::size_t> indices{};  // for each of `records`
    std::vector<Verdict> verdicts{};
  };

  // The series of a result that is not closed yet, over all its rounds.
  struct OpenSeries {
    Series series;
    analysis::SeriesJudge judge;
    double round_start_s = 0;
    double end_s = 0;
    std::chrono::steady_clock::time_point next_save{};
  };

  bool is_dry_run() const { return options_.action == cli::Action::dry_run; }
  void add_note(ClosedRow& closed, std::size_t place, Note note);
  void note_outliers(ClosedRow& closed);
  void note_best_values();

  Console& console_;
  const cli::RunOptions& options_;
  const cli::Plan& plan_;
  ResultWriter writer_;
  ExitStatus exit_status_;

  std::map<std::size_t, std::map<std::size_t, Record>> open_rows_;  // by row, then by index
  std::map<LiveFile::Key, OpenSeries> open_series_;
  std::vector<ClosedRow> closed_rows_;  // wait for the rest of their group of --vary

  std::size_t running_row_ = 0;
  output::RunProgress run_progress_;
  std::chrono::steady_clock::time_point start_;
  std::chrono::steady_clock::time_point next_warm_up_line_;
};

}  // namespace perftest::app
