#include "output/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "analysis/matching.h"
#include "analysis/port_rates.h"
#include "core/fields.h"
#include "core/metric.h"
#include "core/text.h"
#include "core/units.h"

namespace perftest::output {
namespace {

// Null for a test of a later release.
const TestInfo* entry_of_test(const Tests& tests, const Record& record) {
  const auto found = std::ranges::find(tests, record.test, &TestInfo::name);
  return found == tests.end() ? nullptr : *found;
}

bool has_window(const Tests& tests, const Record& record) {
  if (!record.outstanding) return false;
  const TestInfo* test = entry_of_test(tests, record);
  return *record.outstanding > 1 || (test != nullptr && test->pattern == Pattern::stream);
}

bool has_unusual_window(const Tests& tests, const Record& record) {
  const TestInfo* test = entry_of_test(tests, record);
  if (!record.outstanding || test == nullptr) return has_window(tests, record);
  // A planned row has `fc_window` only if -F was given. A row that has run always has it.
  const bool names_fc_window =
      record.status == RowStatus::planned ? record.fc_window.has_value() : record.fc_window > 1U;
  return *record.outstanding != test->default_window ||
         (has_window(tests, record) && names_fc_window);
}

// Whether the result has a flop rate in place of a bandwidth, or would have had.
bool counts_flops(const Tests& tests, const Record& record) {
  if (record.is_ok()) return metric_of(record) == Metric::flop_rate;
  if (!record.transport.empty()) return false;
  Spec spec;
  spec.test = entry_of_test(tests, record);
  return spec.test != nullptr && metric_of(spec) == Metric::flop_rate;
}

// Null unless the result has nccl-tests' figures, or would have had, in place of the usual rates.
const CollectiveShape* shape_of(const Tests& tests, const Record& record) {
  const TestInfo* test = entry_of_test(tests, record);
  if (test == nullptr || !test->collective) return nullptr;
  return analysis::is_collective_of_first_release(record) ? nullptr : &*test->collective;
}

std::string total_size_cell(const Record& record) {
  return record.total_size ? format_size(*record.total_size) : "-";
}

std::string window_cell(const Tests& tests, const Record& record) {
  if (!has_window(tests, record)) return "-";
  return fmt::format("{}/{}", record.outstanding.value(),
                     record.fc_window ? std::to_string(*record.fc_window) : "-");
}

std::string senders_cell(const Record& record) {
  if (!record.senders)
    return record.self_shaped || record.backend != "cpu" ? "chosen at run time" : "each core";
  return fmt::format("{} {}{}{}", *record.senders, record.level, *record.senders > 1 ? "s" : "",
                     record.split ? ", split" : "");
}

std::string size_cell(const Record& record) {
  return record.size ? format_size(*record.size) : "its own";
}

// Whether a side's memory is other than what its backend takes without -m.
bool has_unusual_memory(const Record& record) {
  if (record.memory.empty()) return false;
  const auto own_memory = [](std::string_view backend) {
    Side side;
    side.backend = backend;
    return side.memory_type().name;
  };
  const std::vector<std::string_view> backends = split(record.backend, ',');
  return record.memory != per_side(own_memory(backends.front()), own_memory(backends.back()));
}

// A layout, a device and a library's own transport need no name beside their values. The options
// come in the order of their names, so a device is just before its transport, and the two are
// joined as in "posix/memory".
void add_tuning_modes(const Record& record, std::vector<std::string>& modes) {
  bool follows_device = false;
  for (const auto& [name, value] : record.options) {
    if (record.varied.contains(name)) continue;
    const bool is_device = name.ends_with("-device");
    const bool is_transport = name.ends_with("-transport");
    if (is_transport && follows_device) {
      modes.back() = value + "/" + modes.back();
    } else if (is_device || is_transport || name == "layout") {
      modes.push_back(value);
    } else {
      modes.push_back(value == "on" ? name : fmt::format("{} {}", name, value));
    }
    follows_device = is_device;
  }
}

// The settings that have no column of their own. Those in the Field table's `mode` need no code.
std::string mode_cell(const Record& record) {
  std::vector<std::string> modes;
  for (const Field& field : fields()) {
    if (!field.mode.empty()) {
      const std::optional<std::string> value = unusual_value(field, record);
      if (value) modes.push_back(fill_in(field.mode, *value));
    } else if (field.key == "memory" && has_unusual_memory(record)) {
      modes.push_back(record.memory + " memory");
    } else if (field.key == "elements" && record.elements.size() > 1) {
      modes.push_back(fmt::format("{} elements", record.elements.size()));
    } else if (field.key == "channels" && record.channels > 1U) {
      modes.push_back(fmt::format("{} channels {}", *record.channels, record.channel_policy));
    }
  }
  add_tuning_modes(record, modes);
  if (record.working_set) modes.push_back("over " + format_size(*record.working_set));
  return printable(join(modes, ", "));
}

std::string figure_cell(Metric metric, std::optional<double> value) {
  return value ? format_figure(metric, *value) : "-";
}

template <Metric kMetric, std::optional<double> Record::*kRate>
std::string rate_cell(const Record& record) {
  return figure_cell(kMetric, record.*kRate);
}

template <double LatencyFigures::*kFigure>
std::string latency_cell(const Record& record) {
  return record.latency_us ? format_figure(Metric::latency, *record.latency_us.*kFigure) : "-";
}

std::string percentile_cell(const Record& record) {
  const bool has_one = record.latency_us && record.latency_us->percentile_rank;
  return has_one ? latency_cell<&LatencyFigures::percentile>(record) : "-";
}

std::string iterations_cell(const Record& record) {
  return record.iterations ? std::to_string(*record.iterations) : "-";
}

// An interval is the figure times and divided by one factor.
std::string margin_cell(const Record& record) {
  if (!record.interval) return "-";
  const double percent = 100 * (std::sqrt(record.interval->high / record.interval->low) - 1);
  if (record.interval->low <= 0 || percent >= 999.5) return ">999%";
  return fmt::format("{:.{}f}%", percent, percent < 9.95 ? 1 : 0);
}

std::string port_share_cell(const analysis::PortRates& rates, const Record& record) {
  const std::optional<double> share = rates.share_of(record);
  return share ? fmt::format("{:.1f}%", 100 * *share) : "-";
}

// Ranks on one host keep to shared memory, unless they are told otherwise.
bool may_reach_a_port(const System& system, bool avoids_shared_memory) {
  return std::ranges::any_of(system.hosts, [&](const HostInfo& host) {
    return host.name != system.hosts.front().name || host.picks_path() || avoids_shared_memory;
  });
}

// The figure by which a row is judged, unless that is a latency.
std::string any_rate_cell(const Record& record) {
  if (record.flop_per_s) return figure_cell(Metric::flop_rate, record.flop_per_s);
  return figure_cell(Metric::bandwidth, record.busbw_bytes_per_s ? record.busbw_bytes_per_s
                                                                 : record.bandwidth_bytes_per_s);
}

// Where a line has no room for all columns, those that matter least go first.
enum class Need : std::uint8_t { none, little, some, much, always };

struct FigureColumn {
  Need need;
  Column column;
};

constexpr std::size_t kColumnGap = 2;
constexpr std::size_t kRoomForNotes = 14;

std::size_t width_of(const std::vector<FigureColumn>& figures) {
  std::size_t width = 0;
  for (const FigureColumn& each : figures) width += each.column.width + kColumnGap;
  return width;
}

// The last of those that matter least. False if all must stay.
bool drop_one(std::vector<FigureColumn>& figures) {
  const auto least = std::min_element(
      figures.rbegin(), figures.rend(),
      [](const FigureColumn& one, const FigureColumn& other) { return one.need < other.need; });
  if (least->need == Need::always) return false;
  figures.erase(std::next(least).base());
  return true;
}

template <std::string Record::*kText>
std::string text_cell(const Record& record) {
  return (record.*kText).empty() ? "-" : printable(record.*kText);
}

bool always(const Record& /*record*/) { return true; }
bool has_own_name(const Record& record) { return record.name != record.test; }
bool has_transport(const Record& record) { return !record.transport.empty(); }
bool is_varied(const Record& record) { return !record.varied.empty(); }
bool has_mode(const Record& record) { return !mode_cell(record).empty(); }

bool has_unusual_senders(const Record& record) {
  return record.self_shaped || record.senders > 1U || record.level != name_of(Level::thread) ||
         !has_transport(record);
}

}  // namespace

std::string notes_of(const Record& record) {
  std::vector<std::string> names = record.notes;
  if (record.verified == name_of(Verify::off)) names.emplace_back("unverified");
  if (!record.limit_missed.empty()) names.emplace_back("LIMIT MISSED");
  return printable(join(names, " "));
}

ColumnChooser::ColumnChooser(const Tests& tests)
    : tests_(tests),
      settings_{{{"name", Align::left, 0, text_cell<&Record::name>}, has_own_name},
                {{"test", Align::left, 0, text_cell<&Record::test>}, always},
                {{"via", Align::left, 0, text_cell<&Record::transport>}, has_transport},
                {{"senders", Align::left, 0, senders_cell}, has_unusual_senders},
                {{"size", Align::right, 0, size_cell}, always},
                {{"-O/-F", Align::right, 0, std::bind_front(window_cell, tests)},
                 std::bind_front(has_unusual_window, tests)},
                {{"mode", Align::left, 0, mode_cell}, has_mode},
                {{"varied", Align::left, 0, spell_varied}, is_varied}} {}

void ColumnChooser::add(const Record& record, bool has_percentile) {
  for (Candidate& candidate : settings_) {
    Column& column = candidate.column;
    column.width =
        std::max({column.width, column.title.size(), display_width(column.cell(record))});
    candidate.is_needed = candidate.is_needed || candidate.is_needed_by(record);
  }
  has_transfers_ |= has_transport(record);
  has_percentile_ |= has_percentile;
  has_streams_ |= has_transport(record) && has_window(tests_, record);
  has_latencies_ |= has_transport(record) && !has_window(tests_, record);
  has_computations_ |= !has_transport(record);
  avoids_shared_memory_ |= record.disable_p2p;
  if (const CollectiveShape* shape = shape_of(tests_, record)) {
    has_bus_bandwidth_ |= shape->moves_data();
    return;
  }
  has_message_rate_ |= has_transport(record);
  (counts_flops(tests_, record) ? has_flop_rate_ : has_bandwidth_) = true;
}

std::vector<Column> ColumnChooser::setting_columns() const {
  std::vector<Column> columns;
  for (const Candidate& candidate : settings_) {
    if (candidate.is_needed) columns.push_back(candidate.column);
  }
  return columns;
}

std::vector<Column> ColumnChooser::figure_columns(const System& system) const {
  std::size_t room = kLineColumns;
  for (const Column& column : setting_columns()) room -= std::min(room, column.width + kColumnGap);
  const auto need = [](bool applies, Need how_much) { return applies ? how_much : Need::none; };
  const analysis::PortRates rates(system.hosts);
  const bool reaches_port =
      has_streams_ && !rates.is_empty() && may_reach_a_port(system, avoids_shared_memory_);
  const bool is_judged_by_bandwidth = has_streams_ || has_computations_;
  // Rows of all kinds together share one column for their rates.
  const bool shares_rates = has_flop_rate_ && has_transfers_;
  const bool has_bus_bandwidth = has_bus_bandwidth_ && !shares_rates;
  // A collective's bandwidths come before its percentiles.
  const Need tail = has_bus_bandwidth ? Need::some : Need::much;
  const Need median = has_bus_bandwidth ? Need::little : Need::some;
  const auto right = [](std::string_view title, std::size_t width, auto cell) {
    return Column{title, Align::right, width, cell};
  };

  std::vector<FigureColumn> figures{
      {Need::little, right("iterations", 10, iterations_cell)},
      {need(has_transfers_, has_latencies_ ? Need::always : Need::some),
       right("lat mean", 8, latency_cell<&LatencyFigures::mean>)},
      {need(has_transfers_, has_latencies_ ? median : Need::none),
       right("lat p50", 8, latency_cell<&LatencyFigures::p50>)},
      {need(has_transfers_, has_latencies_ ? tail : Need::little),
       right("lat p99", 8, latency_cell<&LatencyFigures::p99>)},
      {need(has_percentile_, Need::always), right("lat -R", 8, percentile_cell)},
      {need(has_bandwidth_ && !shares_rates, is_judged_by_bandwidth ? Need::always : Need::some),
       right("bandwidth", 10, rate_cell<Metric::bandwidth, &Record::bandwidth_bytes_per_s>)},
      {need(reaches_port, Need::much),
       right("of port", 7, std::bind_front(port_share_cell, rates))},
      {need(has_bus_bandwidth, Need::little), right("total size", 10, total_size_cell)},
      {need(has_bus_bandwidth, Need::much),
       right("algbw", 10, rate_cell<Metric::bandwidth, &Record::algbw_bytes_per_s>)},
      {need(has_bus_bandwidth, Need::always),
       right("busbw", 10, rate_cell<Metric::bandwidth, &Record::busbw_bytes_per_s>)},
      {need(has_message_rate_ && has_streams_, Need::much),
       right("messages", 9, rate_cell<Metric::message_rate, &Record::messages_per_s>)},
      {need(has_flop_rate_ && !shares_rates, Need::always),
       right("arithmetic", 13, rate_cell<Metric::flop_rate, &Record::flop_per_s>)},
      {need(shares_rates, Need::always), right("rate", 13, any_rate_cell)},
      {Need::always, right("+/-", 5, margin_cell)}};
  std::erase_if(figures, [](const FigureColumn& each) { return each.need == Need::none; });
  while (width_of(figures) + kRoomForNotes > room && drop_one(figures)) {
  }
  // The interval goes only if not even the notes' title would fit.
  if (width_of(figures) + std::string_view("notes").size() > room) figures.pop_back();

  std::vector<Column> columns;
  columns.reserve(figures.size());
  for (FigureColumn& each : figures) columns.push_back(std::move(each.column));
  return columns;
}

}  // namespace perftest::output
