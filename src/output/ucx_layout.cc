#include "output/ucx_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <utility>

#include "core/errors.h"
#include "core/text.h"
#include "core/units.h"
#include "output/csv.h"
#include "output/note_remarks.h"

namespace perftest::output {
namespace {

constexpr std::string_view kUpperRule =
    "+--------------+--------------+------------------------------+---------------------+----------"
    "-------------+\n";
constexpr std::string_view kLowerRule =
    "+--------------+--------------+----------+---------+---------+----------+----------+----------"
    "-+-----------+\n";

// Scripts look for these words.
struct Title {
  std::string_view test;
  std::string_view on_ucp;
  std::string_view on_uct;
};

constexpr auto kTitles = std::to_array<Title>({
    {"put_lat", "put latency", "put latency"},
    {"put_bw", "put bandwidth", "put bandwidth / message rate"},
    {"get_lat", "get latency / bandwidth / message rate", "get latency / bandwidth / message rate"},
    {"get_bw", "get latency / bandwidth / message rate", "get bandwidth / message rate"},
    {"add_lat", "atomic add latency", "atomic add latency"},
    {"add_mr", "atomic add bandwidth / message rate", "atomic add message rate"},
    {"fadd", "atomic fetch-and-add latency / bandwidth / rate",
     "atomic fetch-and-add latency / rate"},
    {"swap", "atomic swap latency / bandwidth / rate", "atomic swap latency / rate"},
    {"cswap", "atomic compare-and-swap latency / bandwidth / rate",
     "atomic compare-and-swap latency / rate"},
    {"am_lat", "am latency", "active message latency"},
    {"am_bw", "am bandwidth / message rate", "active message bandwidth / message rate"},
    {"tag_lat", "tag match latency", ""},
    {"tag_bw", "tag match bandwidth", ""},
    {"tag_sync_lat", "tag sync match latency", ""},
    {"tag_sync_bw", "tag sync match bandwidth", ""},
    {"stream_lat", "stream latency", ""},
    {"stream_bw", "stream bandwidth", ""},
});

std::string_view banner_title(const Record& record) {
  for (const Title& title : kTitles) {
    if (title.test == record.test) return record.transport == "uct" ? title.on_uct : title.on_ucp;
  }
  return record.test;
}

std::string tuning_option(const Record& record, const std::string& name, const char* otherwise) {
  const auto found = record.options.find(name);
  return found == record.options.end() ? otherwise : found->second;
}

std::string banner_layout(const Record& record, bool is_atomic) {
  if (record.transport != "uct") return "(automatic)";
  if (is_atomic) return "short";
  const std::string layout = tuning_option(record, "layout", "(automatic)");
  return layout == "shortiov" ? "short iov" : layout;
}

// The box in which ucx_perftest describes its test. Its lower edge is the table's first line.
std::string banner_of(const Record& record, bool is_atomic) {
  std::string text = fmt::format("+{:-<106}+\n", "");
  const auto add = [&](std::string_view label, const auto& value) {
    text += fmt::format("| {:<105}|\n", fmt::format("{:<13} {}", label, value));
  };
  add("API:", record.transport == "uct"   ? "transport layer"
              : record.transport == "ucp" ? "protocol layer"
                                          : record.transport);
  add("Test:", banner_title(record));
  add("Data layout:", banner_layout(record, is_atomic));
  const std::vector<std::string_view> memories = split(record.memory, ',');
  add("Send memory:", memories.front());
  add("Recv memory:", memories.back());
  if (const auto backends = split(record.backend, ','); backends.front() != kCpuBackend) {
    add("Send device:", backends.front());
    add("Recv device:", backends.back());
  }
  add("Message size:", record.size.value_or(0));
  add("Window size:", record.outstanding.value_or(1));
  if (record.transport == "ucp" && record.test.starts_with("am_")) {
    add("AM header size:", tuning_option(record, "header", "0"));
  }
  return text;
}

// The totals of a row's timed region so far.
struct Totals {
  std::uint64_t iterations = 0;
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
  double seconds = 0;
};

Totals totals_of(const Record& record) {
  return {record.iterations.value_or(0), record.messages.value_or(0), record.bytes.value_or(0),
          record.seconds.value_or(0)};
}

// Time for an iteration in microseconds, MB/s and messages a second.
struct Rates {
  double time_us;
  double megabytes;
  double messages;
};

Rates rates_between(const Totals& before, const Totals& now, bool is_ping_pong) {
  const double seconds = now.seconds - before.seconds;
  const auto iterations = static_cast<double>(now.iterations - before.iterations);
  return {seconds * 1e6 / iterations / (is_ping_pong ? 2 : 1),
          static_cast<double>(now.bytes - before.bytes) / seconds / kMiB,
          static_cast<double>(now.messages - before.messages) / seconds};
}

class UcxPrinter final : public Printer {
 public:
  explicit UcxPrinter(UcxStyle style) : style_(std::move(style)) {}

  void expect(const Record& record, std::optional<double> percentile) override {
    if (record.transport.empty() || record.all_pairs) {
      throw UsageError(fmt::format(
          "ucx_perftest's layouts (-f, -v, -N, --format ucx) have no place for the results of {}; "
          "use --format table, csv or json",
          record.transport.empty() ? record.test : "--all-pairs"));
    }
    if (record.every_s || record.load) {
      throw UsageError(fmt::format(
          "ucx_perftest's layouts (-f, -v, -N, --format ucx) have no place for the results of {}; "
          "use --format table, jsonl or json",
          record.load ? "--load" : "--every"));
    }
    if (percentile_rank_) return;
    percentile_rank_ = percentile.value_or(50);
    if (style_.shows_banner) banner_ = banner_of(record, style_.names_atomic);
  }

  std::string begin(const System& /*system*/) override {
    const double rank = percentile_rank_.value_or(50);
    if (style_.as_csv) {
      std::string text;
      for (const std::string& file : style_.batch_files) {
        text += csv_field(std::filesystem::path(file).filename().string()) + ',';
      }
      return text + fmt::format(
                        "{}iterations,{:.1f}_percentile_lat,avg_lat,overall_lat,avg_bw,overall_bw,"
                        "avg_mr,overall_mr\n",
                        style_.shows_size ? "size," : "", rank);
    }
    return fmt::format(
        "{}{}|              |              |       {:>8} (usec)        |   bandwidth (MB/s)  |  "
        "message rate (msg/s) |\n"
        "{}|    {}     | # iterations | {:4.1f}%ile | average | overall |  average |  overall |  "
        "average  |  overall  |\n{}",
        banner_, kUpperRule, style_.says_latency ? "latency" : "overhead", kLowerRule,
        style_.final_only ? " Test" : "Stage", rank, kLowerRule);
  }

  bool shows_interim() const override { return !style_.final_only; }

  std::string interim(const RowResults& so_far) override {
    const Record& record = so_far.records.front();
    std::string text = heading(so_far);
    text += line(record, style_.as_csv ? csv_labels(so_far) : "[thread 0]", false);
    reported_ = totals_of(record);
    return text;
  }

  // A row without figures has no line; its reason is on standard error.
  std::string row(const RowResults& results) override {
    std::string text = heading(results);
    if (const Record& record = results.records.front(); record.is_ok()) {
      const std::string start = style_.as_csv       ? csv_labels(results)
                                : style_.final_only ? names(results) + "          "
                                                    : "Final:    ";
      text += line(record, start, true);
      notes_.add(record);
    }
    has_heading_ = false;
    reported_ = {};
    return text;
  }

  std::vector<std::string> remarks() const override { return notes_.lines(); }

 private:
  std::vector<std::string> labels(const RowResults& results) const {
    const Record& record = results.records.front();
    std::vector<std::string> all(results.labels.begin(), results.labels.end());
    std::ranges::replace(all, std::string(), record.test);
    if (style_.shows_size) all.push_back(std::to_string(record.size.value_or(0)));
    return all;
  }

  std::string names(const RowResults& results) const {
    return printable(join(labels(results), "/"));
  }

  std::string csv_labels(const RowResults& results) const {
    std::string text;
    for (const std::string& label : labels(results)) text += csv_field(label) + ',';
    return text;
  }

  // Once for each row of a batch: the rule, with the names written over it.
  std::string heading(const RowResults& results) {
    const std::string text = names(results);
    if (std::exchange(has_heading_, true) || text.empty() || style_.as_csv || style_.final_only)
      return {};
    return fmt::format("+{}{}", text,
                       kLowerRule.substr(std::min(display_width(text) + 1, kLowerRule.size() - 2)));
  }

  std::string whole(double value) const {
    std::string digits = fmt::format("{:.0f}", value);
    for (std::size_t end = digits.size(); style_.groups_digits && end > 3; end -= 3)
      digits.insert(end - 3, 1, ',');
    return digits;
  }

  std::string line(const Record& record, const std::string& start, bool is_final) const {
    const LatencyFigures latency = record.latency_us.value_or(LatencyFigures{});
    const bool is_ping_pong = latency.kind == name_of(LatencyKind::half_round_trip);
    const Totals totals = totals_of(record);
    const Rates all = rates_between({}, totals, is_ping_pong);
    // The stretch that closes a run is too short to stand for the time since the last report.
    const bool is_brief = totals.seconds - reported_.seconds < 0.01;
    const Rates recent = is_brief ? all : rates_between(reported_, totals, is_ping_pong);
    const double percentile = latency.percentile_rank ? latency.percentile : latency.p50;
    if (style_.as_csv) {
      return fmt::format("{}{:4},{:.3f},{:.3f},{:.3f},{:.2f},{:.2f},{:.0f},{:.0f}\n", start,
                         totals.iterations, percentile, recent.time_us, all.time_us,
                         recent.megabytes, all.megabytes, recent.messages, all.messages);
    }
    const std::string iterations = whole(static_cast<double>(totals.iterations));
    const std::string end = style_.extra_info ? "  " + printable(record.path) + '\n' : "\n";
    const bool issues_on_cpu = split(record.backend, ',').front() == kCpuBackend;
    if (is_final && record.senders > 1U && issues_on_cpu) {
      return fmt::format("{}{:>18} {:29.3f} {:22.2f} {:>{}}{}", start, iterations, all.time_us,
                         all.megabytes, whole(all.messages), style_.groups_digits ? 24 : 23, end);
    }
    return fmt::format("{}{:>18} {:10.3f} {:9.3f} {:9.3f} {:11.2f} {:10.2f} {:>11} {:>11}{}", start,
                       iterations, percentile, recent.time_us, all.time_us, recent.megabytes,
                       all.megabytes, whole(recent.messages), whole(all.messages), end);
  }

  UcxStyle style_;
  std::optional<double> percentile_rank_;  // of the first row, for the heading
  std::string banner_;
  Totals reported_;  // by the row's last interim line
  bool has_heading_ = false;
  NoteRemarks notes_;
};

}  // namespace

std::unique_ptr<Printer> make_ucx_printer(UcxStyle style) {
  return std::make_unique<UcxPrinter>(std::move(style));
}

}  // namespace perftest::output
