// The table for people: every figure with its unit, and a legend below.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "core/text.h"
#include "output/columns.h"
#include "output/matrix.h"
#include "output/printer.h"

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

std::string_view meaning_of(LatencyKind kind) {
  switch (kind) {
    case LatencyKind::half_round_trip: return "half a round trip";
    case LatencyKind::round_trip: return "a whole round trip";
    case LatencyKind::completion: return "one operation until it is known to have arrived";
    case LatencyKind::issue_interval:
      return "the time between a sender's operations, each sample a mean over 4 us or more";
  }
  return {};
}

// What each rank contributed, on lines of its own.
std::string details_of(const Result& result) {
  std::string text;
  for (const Greeting& each : result.greetings) {
    text += fmt::format("  rank {} read {} from rank {}\n", each.rank, each.value, each.from);
  }
  const auto& across = result.figures.value().across_ranks;
  if (!across || across->figures.size() == 1) return text;
  const Metric metric = metric_of(result.spec);
  return fmt::format("  each rank: min {}, mean {}, max {}; the slowest is rank {} on {}\n",
                     format_metric(metric, across->min()), format_metric(metric, across->mean()),
                     format_metric(metric, across->max()), across->slowest,
                     printable(across->hosts.at(across->slowest)));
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
    text += printable(fmt::format("{}: {}, {}", ranks, hosts[first].name, hosts[first].cpu_model)) +
            '\n';
    first = last + 1;
  }
  return first < hosts.size() ? text + fmt::format("and {} more ranks\n", hosts.size() - first)
                              : text;
}

class TablePrinter final : public Printer {
 public:
  std::string begin(const System& system, std::span<const Result> rows) override {
    settings_ = setting_columns(rows);
    figures_ = figure_columns(rows);
    const auto title = [](const Column& column) { return column.title; };
    const bool all_matrices =
        !system.launch.empty() && std::ranges::all_of(rows, [](const Result& each) {
          return each.spec.pairing == Pairing::all_pairs;
        });
    return hosts_of(system.hosts) + '\n' +
           finish_line(lay_out(settings_, title) + (all_matrices ? "" : lay_out(figures_, title)));
  }

  std::string outcome(const Outcome& outcome) override {
    if (outcome.results.size() == 1) return row(outcome.results.front());
    const auto cell = [&](const Column& column) { return column.cell(outcome.results.front()); };
    return finish_line(lay_out(settings_, cell)) + matrix_of(outcome);
  }

  std::string row(const Result& result) override {
    const auto cell = [&](const Column& column) { return column.cell(result); };
    std::string line = lay_out(settings_, cell);
    if (result.figures) return finish_line(line + lay_out(figures_, cell)) + details_of(result);
    line += name_of(result.status);
    return finish_line(result.reason.empty() ? line : line + ": " + printable(result.reason));
  }

  std::string end(const System& /*system*/, std::span<const Result> rows) override {
    std::map<LatencyKind, std::set<std::string_view>> kinds;
    std::map<std::string, std::set<std::string>> paths;
    std::set<std::string> gpus;
    std::set<Note> notes;
    bool has_margin = false;
    for (const Result& result : rows) {
      if (!result.figures) continue;
      const TestInfo& test = *result.spec.test;
      if (test.has_transport) kinds[result.spec.latency_kind()].insert(test.name);
      paths[!test.has_transport ? std::string(test.name) : "via " + result.spec.transport].insert(
          result.path);
      has_margin |= result.figures->margin && result.spec.pairing != Pairing::all_pairs;
      for (const GpuInfo& gpu : result.gpus) {
        gpus.insert(fmt::format("rank {}: GPU {}, {}", gpu.rank, gpu.index, gpu.name));
      }
      notes.insert(result.notes.begin(), result.notes.end());
    }
    if (paths.empty()) return {};

    std::string text = "\n";
    for (const auto& [kind, tests] : kinds) {
      text += fmt::format("lat of {}: {}\n", fmt::join(tests, ", "), meaning_of(kind));
    }
    if (has_margin)
      text += "+/-: the 95% interval of a stream's or a computation's rate, else of lat mean\n";
    for (const auto& [transport, ways] : paths) {
      text += printable(fmt::format("{}: {}", transport, fmt::join(ways, "; "))) + '\n';
    }
    for (const std::string& gpu : gpus) text += printable(gpu) + '\n';
    for (const Note note : notes) {
      text += fmt::format("{}: {}\n", name_of(note), perftest::meaning_of(note));
    }
    return text;
  }

 private:
  std::vector<Column> settings_;
  std::vector<Column> figures_;
};

}  // namespace

std::unique_ptr<Printer> make_table_printer() { return std::make_unique<TablePrinter>(); }

}  // namespace perftest::output
