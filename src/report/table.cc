// The table for people: every figure with its unit, and a legend below.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "core/text.h"
#include "report/printer.h"

namespace perftest::report {
namespace {

enum class Align : std::uint8_t { left, right };

struct Column {
  std::string_view title;
  Align align;
  std::size_t width;
  std::string (*cell)(const Result&);
};

std::string window_cell(const Result& result) {
  const Spec& spec = result.spec;
  if (spec.test->pattern != Pattern::stream) return "-";
  return fmt::format("{}/{}", spec.outstanding,
                     spec.fc_window ? std::to_string(*spec.fc_window) : "-");
}

std::string senders_cell(const Result& result) {
  const Spec& spec = result.spec;
  return fmt::format("{} {}{}{}", spec.senders, name_of(spec.level), spec.senders > 1 ? "s" : "",
                     spec.split ? ", split" : "");
}

std::string modes_of(const Spec& spec) {
  std::vector<std::string> modes;
  const Side& first = spec.initiator;
  const Side& second = spec.target;
  if (first.issues_on_gpu() || second.issues_on_gpu()) {
    modes.push_back("on " + per_side(first.backend, second.backend));
  }
  if (first.memory != nullptr) {
    modes.push_back(per_side(first.memory_type().name, second.memory_type().name) + " memory");
  }
  if (spec.pieces.size() > 1) modes.push_back(fmt::format("{} puts", spec.pieces.size()));
  if (spec.channels > 1) {
    modes.push_back(fmt::format("{} channels {}", spec.channels, name_of(spec.channel_policy)));
  }
  if (spec.disable_p2p) modes.emplace_back("no p2p");
  if (spec.fence) modes.emplace_back("fence");
  if (spec.quiet_each) modes.emplace_back("quiet");
  if (spec.working_set_bytes > 0) modes.push_back("over " + format_size(spec.working_set_bytes));
  return join(modes, ", ");
}

std::string notes_cell(const Result& result) {
  std::vector<std::string> names;
  for (const Note note : result.notes) names.emplace_back(name_of(note));
  return join(names, " ");
}

// What ran. Columns that would say the same dull thing in every row are left out.
std::vector<Column> setting_columns(std::span<const Result> rows) {
  const auto any = [&](auto test) {
    return std::any_of(rows.begin(), rows.end(), [&](const Result& row) { return test(row.spec); });
  };
  std::vector<Column> columns;
  if (any([](const Spec& spec) { return spec.name != spec.test->name; })) {
    columns.push_back(
        {"name", Align::left, 0, [](const Result& r) { return printable(r.spec.name); }});
  }
  columns.push_back(
      {"test", Align::left, 0, [](const Result& r) { return std::string(r.spec.test->name); }});
  columns.push_back({"via", Align::left, 0, [](const Result& r) { return r.spec.transport; }});
  if (any([](const Spec& spec) { return spec.senders > 1 || spec.level != Level::thread; })) {
    columns.push_back({"senders", Align::left, 0, senders_cell});
  }
  columns.push_back(
      {"size", Align::right, 0, [](const Result& r) { return format_size(r.spec.size_bytes); }});
  if (any([](const Spec& spec) {
        return spec.outstanding != spec.test->default_window ||
               (spec.test->pattern == Pattern::stream && spec.fc_window);
      })) {
    columns.push_back({"-O/-F", Align::right, 0, window_cell});
  }
  if (any([](const Spec& spec) { return !modes_of(spec).empty(); })) {
    columns.push_back({"mode", Align::left, 0, [](const Result& r) { return modes_of(r.spec); }});
  }
  for (Column& column : columns) {
    column.width = column.title.size();
    for (const Result& row : rows) {
      column.width = std::max(column.width, display_width(column.cell(row)));
    }
  }
  return columns;
}

std::vector<Column> figure_columns() {
  using R = const Result&;
  return {
      {"iterations", Align::right, 10, [](R r) { return std::to_string(r.figures->iterations); }},
      {"lat mean", Align::right, 8, [](R r) { return format_time(r.figures->latency.mean); }},
      {"lat p50", Align::right, 8, [](R r) { return format_time(r.figures->latency.p50); }},
      {"lat p99", Align::right, 8, [](R r) { return format_time(r.figures->latency.p99); }},
      {"bandwidth", Align::right, 10,
       [](R r) { return format_bandwidth(r.figures->bandwidth_bytes_per_s()); }},
      {"messages", Align::right, 9, [](R r) { return format_rate(r.figures->messages_per_s()); }},
      {"verified", Align::left, 8, [](R r) { return std::string(name_of(r.spec.verify)); }},
      {"notes", Align::left, 0, notes_cell},
  };
}

template <class Text>
std::string lay_out(const std::vector<Column>& columns, Text text_of) {
  std::string line;
  for (const Column& column : columns) {
    const std::string text(text_of(column));
    const std::string padding(column.width - std::min(column.width, display_width(text)), ' ');
    line += column.align == Align::left ? text + padding : padding + text;
    line += "  ";
  }
  return line;
}

std::string finish_line(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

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

class TablePrinter final : public Printer {
 public:
  std::string begin(const System& system, std::span<const Result> rows) override {
    settings_ = setting_columns(rows);
    std::string text;
    for (const HostInfo& host : system.hosts) {
      text +=
          printable(fmt::format("rank {}: {}, {}", host.rank, host.name, host.cpu_model)) + '\n';
    }
    const auto title = [](const Column& column) { return column.title; };
    return text + '\n' + finish_line(lay_out(settings_, title) + lay_out(figures_, title));
  }

  std::string row(const Result& result) override {
    const auto cell = [&](const Column& column) { return column.cell(result); };
    std::string line = lay_out(settings_, cell);
    if (result.figures) return finish_line(line + lay_out(figures_, cell));
    line += name_of(result.status);
    return finish_line(result.reason.empty() ? line : line + ": " + printable(result.reason));
  }

  std::string end(const System& /*system*/, std::span<const Result> rows) override {
    std::map<LatencyKind, std::set<std::string_view>> kinds;
    std::map<std::string, std::set<std::string>> paths;
    std::set<std::string> gpus;
    std::set<Note> notes;
    for (const Result& result : rows) {
      if (!result.figures) continue;
      kinds[result.spec.test->latency_kind].insert(result.spec.test->name);
      paths[result.spec.transport].insert(result.path);
      for (const GpuInfo& gpu : result.gpus) {
        gpus.insert(fmt::format("rank {}: GPU {}, {}", gpu.rank, gpu.index, gpu.name));
      }
      notes.insert(result.notes.begin(), result.notes.end());
    }
    if (kinds.empty()) return {};

    std::string text = "\n";
    for (const auto& [kind, tests] : kinds) {
      text += fmt::format("lat of {}: {}\n", fmt::join(tests, ", "), meaning_of(kind));
    }
    for (const auto& [transport, ways] : paths) {
      text += fmt::format("via {}: {}\n", transport, fmt::join(ways, "; "));
    }
    for (const std::string& gpu : gpus) text += printable(gpu) + '\n';
    for (const Note note : notes) {
      text += fmt::format("{}: {}\n", name_of(note), perftest::meaning_of(note));
    }
    return text;
  }

 private:
  std::vector<Column> settings_;
  std::vector<Column> figures_ = figure_columns();
};

}  // namespace

std::unique_ptr<Printer> make_table_printer() { return std::make_unique<TablePrinter>(); }

}  // namespace perftest::report
