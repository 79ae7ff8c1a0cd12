#include "output/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace perftest::output {
namespace {

using R = const Result&;

std::string window_cell(const Result& result) {
  const Spec& spec = result.spec;
  if (spec.pattern != Pattern::stream || !spec.test->has_transport) return "-";
  return fmt::format("{}/{}", spec.outstanding,
                     spec.fc_window ? std::to_string(*spec.fc_window) : "-");
}

std::string senders_cell(const Result& result) {
  const Spec& spec = result.spec;
  if (!spec.test->has_transport && !spec.threads && !result.figures) return "each core";
  return fmt::format("{} {}{}{}", spec.senders, name_of(spec.level), spec.senders > 1 ? "s" : "",
                     spec.split ? ", split" : "");
}

// The options come in the order of their names, so a device is just before its transport.
void add_tuning(const Tuning& tuning, std::vector<std::string>& modes) {
  for (const auto& [name, value] : describe(tuning)) {
    if (name == "uct-transport" && !tuning.uct_device.empty()) {
      modes.back() = value + "/" + modes.back();
    } else if (name.starts_with("uct-") || name == "layout") {
      modes.push_back(value);
    } else {
      modes.push_back(value == "on" ? name : fmt::format("{} {}", name, value));
    }
  }
}

std::string modes_of(const Spec& spec) {
  std::vector<std::string> modes;
  if (!spec.test->has_transport) modes.push_back(spec.type.name());
  const Side& first = spec.initiator;
  const Side& second = spec.target;
  if (first.issues_on_gpu() || second.issues_on_gpu()) {
    modes.push_back("on " + per_side(first.backend, second.backend));
  }
  if (first.memory != nullptr) {
    modes.push_back(per_side(first.memory_type().name, second.memory_type().name) + " memory");
  }
  if (spec.pieces.size() > 1) modes.push_back(fmt::format("{} elements", spec.pieces.size()));
  if (spec.channels > 1) {
    modes.push_back(fmt::format("{} channels {}", spec.channels, name_of(spec.channel_policy)));
  }
  if (spec.disable_p2p) modes.emplace_back("no p2p");
  if (spec.fence) modes.emplace_back("fence");
  if (spec.quiet_each) modes.emplace_back("quiet");
  if (spec.wait_until) modes.emplace_back("wait-until");
  if (spec.global) modes.emplace_back("global");
  if (spec.bidir) modes.emplace_back("bidir");
  if (spec.pairing == Pairing::multi_pair) modes.emplace_back("multi-pair");
  if (spec.pairing == Pairing::all_pairs) modes.emplace_back("all pairs");
  if (spec.pairing == Pairing::itself) modes.emplace_back("to itself");
  add_tuning(spec.tuning, modes);
  if (spec.working_set_bytes > 0) modes.push_back("over " + format_size(spec.working_set_bytes));
  return printable(join(modes, ", "));
}

std::string notes_cell(const Result& result) {
  std::vector<std::string> names;
  for (const Note note : result.notes) names.emplace_back(name_of(note));
  if (!result.limit_missed.empty()) names.emplace_back("LIMIT MISSED");
  return join(names, " ");
}

std::string size_cell(R result) {
  return result.spec.self_sized && !result.figures ? "its own"
                                                   : format_size(result.spec.size_bytes);
}

template <Seconds Latency::*kValue>
std::string latency_cell(R result) {
  return !result.spec.test->has_transport ? "-" : format_time(result.figures.value().latency.*kValue);
}

std::string margin_cell(R result) {
  const std::optional<double> margin = result.figures.value().margin;
  if (!margin) return "-";
  const double percent = 100 * std::expm1(*margin);
  return percent >= 999.5 ? ">999%" : fmt::format("{:.{}f}%", percent, percent < 9.95 ? 1 : 0);
}

template <class Test>
bool any_spec(std::span<const Result> rows, Test test) {
  return std::ranges::any_of(rows, test, &Result::spec);
}

}  // namespace

std::vector<Column> setting_columns(std::span<const Result> rows) {
  const auto any = [&](auto test) { return any_spec(rows, test); };
  std::vector<Column> columns;
  if (any([](const Spec& spec) { return spec.name != spec.test->name; })) {
    columns.push_back({"name", Align::left, 0, [](R r) { return printable(r.spec.name); }});
  }
  columns.push_back({"test", Align::left, 0, [](R r) { return std::string(r.spec.test->name); }});
  if (any([](const Spec& spec) { return spec.test->has_transport; })) {
    columns.push_back({"via", Align::left, 0, [](R r) {
                         return !r.spec.test->has_transport ? "-" : printable(r.spec.transport);
                       }});
  }
  if (any([](const Spec& spec) {
        return spec.senders > 1 || spec.level != Level::thread || !spec.test->has_transport;
      })) {
    columns.push_back({"senders", Align::left, 0, senders_cell});
  }
  columns.push_back({"size", Align::right, 0, size_cell});
  if (any([](const Spec& spec) {
        return spec.outstanding != spec.test->default_window ||
               (spec.pattern == Pattern::stream && spec.fc_window);
      })) {
    columns.push_back({"-O/-F", Align::right, 0, window_cell});
  }
  if (any([](const Spec& spec) { return !modes_of(spec).empty(); })) {
    columns.push_back({"mode", Align::left, 0, [](R r) { return modes_of(r.spec); }});
  }
  for (Column& column : columns) {
    column.width = column.title.size();
    for (const Result& row : rows)
      column.width = std::max(column.width, display_width(column.cell(row)));
  }
  return columns;
}

std::vector<Column> figure_columns(std::span<const Result> rows) {
  const auto any = [&](auto test) { return any_spec(rows, test); };
  const bool moves = any([](const Spec& spec) { return spec.test->has_transport; });
  std::vector<Column> columns{
      {"iterations", Align::right, 10, [](R r) { return std::to_string(r.figures->iterations); }}};
  if (moves) {
    columns.push_back({"lat mean", Align::right, 8, latency_cell<&Latency::mean>});
    columns.push_back({"lat p50", Align::right, 8, latency_cell<&Latency::p50>});
    columns.push_back({"lat p99", Align::right, 8, latency_cell<&Latency::p99>});
  }
  if (any([](const Spec& spec) { return spec.percentile.has_value(); })) {
    columns.push_back({"lat -R", Align::right, 8, [](R r) {
                         return r.spec.percentile ? latency_cell<&Latency::chosen>(r) : "-";
                       }});
  }
  if (any([](const Spec& spec) { return spec.test->headline != Metric::flop_rate; })) {
    columns.push_back({"bandwidth", Align::right, 10, [](R r) {
                         return r.spec.test->headline == Metric::flop_rate
                                    ? "-"
                                    : format_bandwidth(bandwidth_of(r));
                       }});
  }
  if (moves) {
    columns.push_back({"messages", Align::right, 9, [](R r) {
                         return !r.spec.test->has_transport ? "-"
                                                        : format_rate(r.figures->messages_per_s());
                       }});
  }
  if (any([](const Spec& spec) { return spec.test->headline == Metric::flop_rate; })) {
    columns.push_back({"arithmetic", Align::right, 13, [](R r) {
                         return r.spec.test->headline == Metric::flop_rate
                                    ? format_flop_rate(headline_of(r))
                                    : "-";
                       }});
  }
  columns.push_back({"+/-", Align::right, 5, margin_cell});
  columns.push_back(
      {"verified", Align::left, 8, [](R r) { return std::string(name_of(r.spec.verify)); }});
  columns.push_back({"notes", Align::left, 0, notes_cell});
  return columns;
}

}  // namespace perftest::output
