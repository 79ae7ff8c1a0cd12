#include "output/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "analysis/matching.h"
#include "core/metric.h"
#include "core/text.h"
#include "core/units.h"
#include "output/columns.h"
#include "output/matrix.h"
#include "output/series_text.h"

namespace perftest::output {
namespace {

template <class Text>
std::string lay_out(const std::vector<Column>& columns, Text text_of) {
  std::string line;
  for (const Column& column : columns) {
    line += pad(text_of(column), column.width, column.align == Align::right) + "  ";
  }
  return line;
}

std::string finish_line(std::string line) { return trim_end(std::move(line)) + '\n'; }

// Notes that do not fit go on a line of their own.
std::string with_notes(const std::string& line, const Record& record) {
  const std::string notes = notes_of(record);
  if (notes.empty() || display_width(line + notes) <= kLineColumns)
    return finish_line(line + notes);
  return finish_line(line) + wrap("  notes: ", notes);
}

std::string wrap_each(std::string_view lines) {
  std::string text;
  if (lines.ends_with('\n')) lines.remove_suffix(1);
  for (const std::string_view line : split(lines, '\n')) text += wrap("", line);
  return text;
}

// In the order of the legend.
constexpr auto kLatencyMeanings = std::to_array<std::pair<LatencyKind, std::string_view>>(
    {{LatencyKind::half_round_trip, "half a round trip"},
     {LatencyKind::round_trip, "a whole round trip"},
     {LatencyKind::completion, "one operation until it is known to have arrived"},
     {LatencyKind::issue_interval,
      "the time between a sender's operations, each sample a mean over 4 us or more"}});

// The first release's collective is shown as that release showed it.
bool is_timed_call_by_call(const Record& record) {
  return record.across_ranks && !record.transport.empty() &&
         !analysis::is_collective_of_first_release(record);
}

// What each rank contributed, on lines of its own.
std::string details_of(const Record& record) {
  std::string text;
  if (!record.series.empty()) text += "  " + series_summary(record) + '\n';
  for (const std::string& line : load_summary(record)) text += "  " + line + '\n';
  for (const Greeting& each : record.values) {
    text += fmt::format("  rank {} read {} from rank {}\n", each.rank, each.value, each.from);
  }
  if (!record.across_ranks || record.ranks.size() == 1) return text;
  const RankSummary& across = *record.across_ranks;
  const Metric metric = metric_of(record);
  text += fmt::format("  each rank: min {}, mean {}, max {}", format_figure(metric, across.min),
                      format_figure(metric, across.mean), format_figure(metric, across.max));
  if (across.slowest_rank) {
    // In a collective, that rank may only have waited for another.
    text +=
        fmt::format("; {} rank {} on {}",
                    is_timed_call_by_call(record) ? "longest in its calls was" : "the slowest is",
                    *across.slowest_rank, printable(across.slowest_host));
  }
  if (const std::optional<Straggler>& late = record.straggler) {
    text +=
        fmt::format("\n  straggler: rank {} on {} kept the others waiting for {:.0f}% of the time",
                    late->rank, printable(late->host), 100 * late->share);
  }
  return text + '\n';
}

// Neighbouring ranks on one host share a line.
std::string hosts_of(const std::vector<HostInfo>& hosts) {
  constexpr int kMostLines = 32;
  std::string text;
  std::size_t first = 0;
  for (int lines = 0; first < hosts.size() && lines < kMostLines; ++lines) {
    std::size_t last = first;
    while (hosts.size() > 2 && last + 1 < hosts.size() && hosts[last + 1].name == hosts[first].name)
      ++last;
    const std::string ranks =
        first == last ? fmt::format("rank {}", first) : fmt::format("ranks {}-{}", first, last);
    text +=
        printable(fmt::format("{}: {}{}{}", ranks, hosts[first].name,
                              hosts[first].cpu_model.empty() ? "" : ", ", hosts[first].cpu_model)) +
        '\n';
    first = last + 1;
  }
  return first < hosts.size() ? text + fmt::format("and {} more ranks\n", hosts.size() - first)
                              : text;
}

// Such as "tcp/eth0, tcp/eth1" for "tcp/eth0 (51%), tcp/eth1 (49%)".
std::string without_shares(std::string path) {
  for (std::size_t end = 0; (end = path.find("%)")) != std::string::npos;) {
    const std::size_t start = std::min(path.rfind(" (", end), end);
    path.erase(start, end + 2 - start);
  }
  return path;
}

using SizesByTest = std::map<std::string, std::set<std::uint64_t>>;

// Such as "8 B and 4 KiB to 1 MiB". No range spans a size of `all` that is not among `sizes`.
std::string ranges_of(const std::set<std::uint64_t>& sizes, const std::set<std::uint64_t>& all) {
  const auto is_listed = [&](std::uint64_t size) { return sizes.contains(size); };
  std::vector<std::string> ranges;
  for (auto first = std::ranges::find_if(all, is_listed); first != all.end();) {
    const auto end = std::find_if_not(first, all.end(), is_listed);
    const std::uint64_t last = *std::prev(end);
    ranges.push_back(format_size(*first) + (last == *first ? "" : " to " + format_size(last)));
    first = std::find_if(end, all.end(), is_listed);
  }
  return join(ranges, " and ");
}

// The results that took one path.
struct PathUse {
  std::string path;  // with the shares of the first
  SizesByTest sizes_by_test;

  // Such as "tag_bw of 8 B to 64 B, tag_lat of 8 B". `all` has the results of the other paths too.
  std::string rows(const SizesByTest& all) const {
    std::vector<std::string> parts;
    parts.reserve(sizes_by_test.size());
    for (const auto& [test, sizes] : sizes_by_test) {
      parts.push_back(fmt::format("{} of {}", test, ranges_of(sizes, all.at(test))));
    }
    return join(parts, ", ");
  }
};

// The paths of one transport, or of one computation.
struct Paths {
  std::vector<PathUse> uses;                   // in the order of their first results
  std::map<std::string, std::size_t> indices;  // of those, by the path without its shares
  SizesByTest sizes_by_test;

  void add(const Record& record) {
    const auto [entry, is_new] = indices.emplace(without_shares(record.path), uses.size());
    if (is_new) uses.push_back({record.path, {}});
    const std::string test =
        record.test + (record.varied.empty() ? "" : " with " + spell_varied(record));
    uses[entry->second].sizes_by_test[test].insert(record.size.value_or(0));
    sizes_by_test[test].insert(record.size.value_or(0));
  }
};

// Explains the latencies, paths and notes of the results above it.
class Legend {
 public:
  void add(const Record& record) {
    if (!record.is_ok()) return;
    if (is_timed_call_by_call(record)) {
      collectives_.insert(record.test);
    } else if (record.latency_us) {
      tests_by_latency_[record.latency_us->kind].insert(record.test);
    }
    paths_[record.transport.empty() ? record.test : "via " + record.transport].add(record);
    checks_.insert(record.verified);
    has_flop_rate_ |= record.flop_per_s.has_value();
    has_transfers_ |= !record.transport.empty();
    has_bus_bandwidth_ |= record.busbw_bytes_per_s.has_value();
    if (record.interval && !record.all_pairs) scopes_.insert(record.interval->scope);
    if (record.disturbance) add_disturbance(record, *record.disturbance);
    for (const GpuInfo& gpu : record.gpus) {
      gpus_.insert(fmt::format("rank {}: GPU {}, {}", gpu.rank, gpu.index, gpu.name));
    }
    for (const std::string& name : record.notes) {
      if (const std::optional<Note> note = find_note(name)) notes_.insert(*note);
    }
  }

  std::string text() const {
    if (paths_.empty()) return {};
    std::string lines = "\n";
    for (const auto& [kind, meaning] : kLatencyMeanings) {
      const auto tests = tests_by_latency_.find(name_of(kind));
      if (tests == tests_by_latency_.end()) continue;
      lines += fmt::format("lat of {}: {}\n", fmt::join(tests->second, ", "), meaning);
    }
    if (!collectives_.empty()) {
      lines += fmt::format("lat of {}: one call on one rank, over the calls of all ranks\n",
                           fmt::join(collectives_, ", "));
    }
    if (has_bus_bandwidth_) {
      lines += "algbw: total size over lat mean; busbw: that times nccl-tests' bus factor\n";
    }
    if (has_flop_rate_ && has_transfers_)
      lines += "rate: a row's bandwidth, bus bandwidth or arithmetic\n";
    lines += meaning_of_intervals();
    if (checks_.contains(name_of(Verify::last)))
      lines += "verified: the final message or result of each row\n";
    if (checks_.contains(name_of(Verify::all)))
      lines += "verified: under --verify all, every message\n";
    if (checks_.contains(name_of(Verify::off)))
      lines += "unverified: under --verify off, no data was checked\n";
    for (const auto& [subject, paths] : paths_) {
      for (const PathUse& use : paths.uses) {
        const std::string rows =
            paths.uses.size() > 1 ? " for " + use.rows(paths.sizes_by_test) : "";
        lines += printable(fmt::format("{}{}: {}", subject, rows, use.path)) + '\n';
      }
    }
    for (const std::string& gpu : gpus_) lines += printable(gpu) + '\n';
    for (const Note note : notes_) {
      lines += fmt::format("{}: {}\n", name_of(note), meaning_of(note));
      if (note != Note::disturbed) continue;
      for (const auto& [cause, worst] : disturbances_) lines += printable(worst.second) + '\n';
    }
    return wrap_each(lines);
  }

 private:
  std::string meaning_of_intervals() const {
    if (scopes_.empty()) return {};
    std::string lines =
        "+/-: the 95% interval of a stream's or a computation's rate, else of lat mean\n";
    const bool has_rounds = scopes_.contains(Interval::kProcesses);
    if (has_rounds) lines += "  over the rounds of --repeat, each in fresh processes\n";
    if (scopes_.contains(Interval::kRun)) {
      lines += fmt::format("  {}only the noise inside this run; another run may differ by more\n",
                           has_rounds ? "in rows that keep their processes, " : "");
    }
    return lines;
  }

  void add_disturbance(const Record& record, const Disturbance& disturbance) {
    auto& [share, words] = disturbances_[disturbance.cause];
    if (disturbance.share < share) return;
    share = disturbance.share;
    words = fmt::format("  in {}: {}", subject_of(record), describe(disturbance));
  }

  std::map<std::string, std::set<std::string>, std::less<>> tests_by_latency_;
  std::map<std::string, Paths> paths_;  // by transport, or by a computation's test
  std::set<std::string> collectives_;
  std::set<std::string> gpus_;
  std::set<std::string, std::less<>> checks_;
  std::set<Note> notes_;
  std::set<std::string, std::less<>> scopes_;  // of the intervals
  // For each cause, the share of the result that lost most to it, and the words for that.
  std::map<std::string, std::pair<double, std::string>> disturbances_;
  bool has_bus_bandwidth_ = false;
  bool has_flop_rate_ = false;
  bool has_transfers_ = false;
};

class TablePrinter final : public Printer {
 public:
  explicit TablePrinter(const Tests& tests) : chooser_(tests) {}

  void expect(const Record& record, std::optional<double> percentile) override {
    chooser_.add(record, percentile.has_value());
    has_only_matrices_ &= record.all_pairs;
  }

  std::string begin(const System& system) override {
    settings_ = chooser_.setting_columns();
    figures_ = chooser_.figure_columns(system);
    const auto title = [](const Column& column) { return std::string(column.title); };
    const bool has_figures = !has_only_matrices_ || system.launch.empty();
    return hosts_of(system.hosts) + '\n' +
           finish_line(lay_out(settings_, title) +
                       (has_figures ? lay_out(figures_, title) + "notes" : ""));
  }

  std::string point(const Record& row, const Point& point, const std::string& missed) override {
    // The row's own line comes after its points, and under --repeat after other rows' too.
    std::string heading = row.all_pairs ? row.name : subject_of(row);
    const bool is_new = std::exchange(heading_of_points_, heading) != heading;
    return (is_new ? printable(heading) + ":\n" : "") + point_line(row, point) +
           (missed.empty() ? "\n" : "  LIMIT MISSED\n");
  }

  std::string row(const RowResults& results) override {
    heading_of_points_.clear();
    for (const Record& record : results.records) legend_.add(record);
    const Record& first = results.records.front();
    const bool is_matrix = std::ranges::all_of(results.records, &Record::is_one_of_all_pairs) &&
                           (results.records.size() > 1 || first.is_ok());
    if (is_matrix) return finish_line(cells_of(settings_, first)) + matrix_of(results);
    std::string text;
    for (const Record& record : results.records) text += line_of(record);
    return text;
  }

  std::string end(const System& /*system*/) override { return legend_.text(); }

 private:
  static std::string cells_of(const std::vector<Column>& columns, const Record& record) {
    return lay_out(columns, [&](const Column& column) { return column.cell(record); });
  }

  std::string line_of(const Record& record) const {
    std::string line = cells_of(settings_, record);
    if (record.is_ok())
      return with_notes(line + cells_of(figures_, record), record) + details_of(record);
    line += name_of(record.status);
    if (record.status == RowStatus::planned && !record.limit_missed.empty()) {
      line += ", and LIMIT MISSED " + printable(record.limit_missed);
    }
    return finish_line(record.reason.empty() ? line : line + ": " + printable(record.reason)) +
           details_of(record);
  }

  ColumnChooser chooser_;
  bool has_only_matrices_ = true;
  std::vector<Column> settings_;
  std::vector<Column> figures_;
  std::string heading_of_points_;
  Legend legend_;
};

}  // namespace

std::unique_ptr<Printer> make_table_printer(const Tests& tests) {
  return std::make_unique<TablePrinter>(tests);
}

}  // namespace perftest::output
