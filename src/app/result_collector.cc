#include "app/result_collector.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "analysis/best_values.h"
#include "analysis/limits.h"
#include "analysis/outliers.h"
#include "analysis/settings.h"
#include "app/formats.h"
#include "core/errors.h"
#include "core/text.h"
#include "output/nccl_tests_layout.h"
#include "output/osu_layout.h"

namespace perftest::app {
namespace {

class SilentPrinter final : public output::Printer {
 public:
  std::string row(const output::RowResults& /*results*/) override { return {}; }
};

std::unique_ptr<output::Printer> printer_for_run(const cli::CommandLine& line,
                                                 const cli::Plan& plan,
                                                 const Inventory& inventory) {
  const cli::RunOptions& options = line.run;
  std::string format = options.chosen_format();
  // Other tools' layouts have no place for a row without figures.
  if ((format == "ucx" || (options.imitation && !options.format)) &&
      options.action == cli::Action::dry_run) {
    format = "table";
  }
  if (format == "osu") return output::make_osu_printer(options.imitation.value().osu);
  if (format == "nccl-tests")
    return output::make_nccl_tests_printer(options.imitation.value().nccl);
  if (format == "ucx" && !line.variations.empty()) {
    throw UsageError(
        "ucx_perftest's layouts have no place for the values of --vary; use --format table, csv or "
        "json");
  }
  // The table of --accept is made at the end, from all results together.
  if (format == "table" && options.accepts && options.action == cli::Action::run) {
    return std::make_unique<SilentPrinter>();
  }
  // Their title and banner go by the command line's -t alone.
  const TestInfo* named = line.test;
  PrinterSetup setup = printer_setup(options, inventory);
  output::UcxStyle& style = setup.ucx_style;
  style.says_latency = named != nullptr && named->pattern != Pattern::stream;
  style.shows_banner = named != nullptr && options.loopback;
  style.names_atomic = named != nullptr && named->uses(kAtomics);
  style.shows_size = plan.has_sweep;
  for (const cli::BatchSource& source : options.batches) style.batch_files.push_back(source.name);
  return make_printer(format, setup);
}

// Where the live file has a row's planned result. An --all-pairs row keeps that one after its pairs
// until they have all come, which shows that the row is unfinished.
LiveFile::Key planned_key(std::size_t row, const Spec& spec) {
  return {row, spec.pairing == Pairing::all_pairs ? std::numeric_limits<std::size_t>::max() : 0};
}

}  // namespace

ResultCollector::ResultCollector(Console& console, const cli::CommandLine& line,
                                 const cli::Plan& plan, const Inventory& inventory)
    : console_(console),
      options_(line.run),
      plan_(plan),
      writer_(console, line.run, printer_for_run(line, plan, inventory)),
      exit_status_({.may_skip = plan.is_batch && !line.run.strict,
                    .reports_skips = line.run.chosen_format() == "ucx"}) {
  for (const Row& row : plan.rows)
    writer_.printer().expect(record_of(row.spec), row.spec.percentile);
}

void ResultCollector::save_plan(std::string launch, std::vector<HostInfo> hosts,
                                std::optional<Acceptance> acceptance) {
  writer_.start_file({.started = utc_now(),
                      .launch = std::move(launch),
                      .hosts = std::move(hosts),
                      .acceptance = std::move(acceptance)},
                     [this](LiveFile& file) {
                       for (std::size_t row = 0; row < plan_.rows.size(); ++row) {
                         const Spec& spec = plan_.rows[row].spec;
                         file.add_planned(planned_key(row, spec), record_of(spec));
                       }
                     });
}

void ResultCollector::begin(std::string launch, std::vector<HostInfo> hosts,
                            std::optional<Acceptance> acceptance) {
  save_plan(std::move(launch), std::move(hosts), std::move(acceptance));
  writer_.print(writer_.printer().begin(writer_.system()));
  start_ = std::chrono::steady_clock::now();
}

void ResultCollector::fail_all(std::string launch, std::vector<HostInfo> hosts,
                               const std::string& reason) {
  begin(std::move(launch), std::move(hosts));
  exit_status_.keep_quiet();
  for (std::size_t row = 0; row < plan_.rows.size(); ++row) {
    Record record = record_of(plan_.rows[row].spec);
    mark_not_ok(record, RowStatus::failed, reason);
    update(row, 0, record);
    close_row(row, true);
  }
  end({});
}

void ResultCollector::start_row(std::size_t row, std::size_t round) {
  running_row_ = row;
  run_progress_ = {round * plan_.rows.size() + row, options_.rounds * plan_.rows.size(),
                   std::chrono::steady_clock::now() - start_};
}

void ResultCollector::show(const Progress& progress) {
  const Spec& spec = plan_.rows.at(running_row_).spec;
  // The totals of one round or of one pair among several are not those that the row will end with.
  const bool is_one_pair = spec.pairing == Pairing::first_last || spec.pairing == Pairing::itself;
  if (progress.so_far != nullptr && shows_interim() && is_one_pair) {
    writer_.print(
        writer_.printer().interim({.records = {progress.so_far, 1}, .labels = spec.labels}));
  }
  if (console_.wants_progress()) {
    console_.show_progress(output::progress_line(spec, run_progress_, progress));
  }
  const Seconds left = output::warm_up_left(spec, progress).value_or(Seconds());
  const auto now = std::chrono::steady_clock::now();
  if (left > std::chrono::seconds(5) && progress.elapsed > std::chrono::seconds(1) &&
      now >= next_warm_up_line_ && !console_.is_terminal()) {
    console_.complain(output::long_warm_up_line(spec, left));
    next_warm_up_line_ = now + std::chrono::seconds(30);
  }
}

void ResultCollector::add_points(std::size_t row, std::size_t index, const Record& planned,
                                 std::span<const PointFigures> points) {
  const Spec& spec = plan_.rows.at(row).spec;
  OpenSeries& open = open_series_
                         .try_emplace({row, index}, OpenSeries{Series(metric_of(spec)),
                                                               analysis::SeriesJudge(spec)})
                         .first->second;
  std::string text;
  for (PointFigures figures : points) {
    figures.point.start_s += open.round_start_s;
    open.end_s = figures.point.start_s + figures.point.seconds;
    open.series.add(figures.point);
    text += writer_.printer().point(planned, figures.point, open.judge.add(figures));
  }
  writer_.print(text);

  // A longer series is saved less often, so that the bytes written in a second have a bound.
  const auto now = std::chrono::steady_clock::now();
  if (now < open.next_save) return;
  open.next_save = now + std::chrono::milliseconds(250 + 5 * open.series.points().size());
  const auto earlier_rounds = open_rows_[row].find(index);
  Record so_far = earlier_rounds == open_rows_[row].end() ? planned : earlier_rounds->second;
  so_far.series = open.series.points();
  so_far.limit_missed = open.judge.misses();
  writer_.put({row, index}, so_far);
}

void ResultCollector::update(std::size_t row, std::size_t index, const Record& record) {
  const Spec& spec = plan_.rows.at(row).spec;
  std::map<std::size_t, Record>& results = open_rows_[row];
  Record& result = results.insert_or_assign(index, record).first->second;
  result.limit_missed = analysis::limits_missed(result, analysis::limits_of(spec));
  if (const auto found = open_series_.find({row, index}); found != open_series_.end()) {
    OpenSeries& open = found->second;
    open.round_start_s = open.end_s;
    result.series = open.series.points();
    result.limit_missed = analysis::join_present({result.limit_missed, open.judge.misses()}, "; ");
  }

  const std::size_t ranks = writer_.system().hosts.size();
  const bool has_all_pairs = !result.is_one_of_all_pairs() || results.size() == ranks * (ranks - 1);
  writer_.put({row, index}, result);
  if (spec.pairing == Pairing::all_pairs && has_all_pairs) writer_.remove(planned_key(row, spec));
}

void ResultCollector::close_row(std::size_t row, bool is_complete) {
  const Spec& spec = plan_.rows.at(row).spec;
  std::map<std::size_t, Record>& results = open_rows_.at(row);
  ClosedRow& closed = closed_rows_.emplace_back(ClosedRow{row});
  closed.records.reserve(results.size());
  // Each entry is freed as it is taken, since a row may have a million.
  while (!results.empty()) {
    auto entry = results.extract(results.begin());
    open_series_.erase({row, entry.key()});
    closed.indices.push_back(entry.key());
    closed.records.push_back(std::move(entry.mapped()));
  }
  open_rows_.erase(row);
  if (spec.pairing == Pairing::all_pairs) note_outliers(closed);

  if (!is_complete) exit_status_.count_incomplete_row();
  for (const Record& record : closed.records) {
    if (is_complete || record.status != RowStatus::skipped) exit_status_.count(record, spec);
  }

  const bool ends_group =
      row + 1 == plan_.rows.size() || plan_.rows[row + 1].spec.varied_group != spec.varied_group;
  if (!ends_group) return;
  if (closed_rows_.size() > 1) note_best_values();
  for (ClosedRow& each : std::exchange(closed_rows_, {})) {
    writer_.add_row(each.records, each.verdicts, plan_.rows[each.row].spec.labels);
  }
}

void ResultCollector::add_note(ClosedRow& closed, std::size_t place, Note note) {
  closed.records[place].add_note(note);
  writer_.put({closed.row, closed.indices[place]}, closed.records[place]);
}

void ResultCollector::note_outliers(ClosedRow& closed) {
  const analysis::Outliers outliers =
      analysis::find_outliers(closed.records, writer_.system().hosts);
  closed.verdicts = outliers.verdicts;
  std::ranges::copy(outliers.verdicts, std::back_inserter(writer_.system().verdicts));
  for (const std::size_t place : outliers.slow) add_note(closed, place, Note::outlier);
  if (!outliers.slow.empty()) writer_.refresh_system();
}

void ResultCollector::note_best_values() {
  std::vector<const Record*> group;
  std::vector<std::pair<ClosedRow*, std::size_t>> places;
  for (ClosedRow& closed : closed_rows_) {
    for (std::size_t place = 0; place < closed.records.size(); ++place) {
      group.push_back(&closed.records[place]);
      places.emplace_back(&closed, place);
    }
  }
  for (const auto& [member, note] : analysis::find_best_values(group, writer_.system())) {
    add_note(*places[member].first, places[member].second, note);
  }
}

ExitCode ResultCollector::end(std::span<const TraceSpan> spans) {
  const bool has_written = writer_.end(spans);
  if (!is_dry_run()) {
    for (const std::string& complaint : exit_status_.complaints()) console_.complain(complaint);
  }
  if (!has_written) return ExitCode::failure;
  return is_dry_run() ? ExitCode::success : exit_status_.code();
}

}  // namespace perftest::app
