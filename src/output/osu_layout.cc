#include "output/osu_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/text.h"
#include "output/note_remarks.h"

namespace perftest::output {
namespace {

// Scripts tell the benchmarks apart by these words.
struct OsuTitle {
  std::string_view test;
  std::string_view usual;
  std::string_view of_many_pairs{};
  std::string_view both_ways{};
};

constexpr auto kOsuTitles = std::to_array<OsuTitle>({
    {"tag_lat", " Latency", " Multi Latency"},
    {"tag_bw", " Bandwidth", " Multiple Bandwidth / Message Rate", " Bi-Directional Bandwidth"},
    {"put_flush_lat", "_Put Latency"},
    {"get_lat", "_Get latency"},
    {"put_bw", "_Put Bandwidth", "", "_Put Bi-directional Bandwidth"},
    {"get_bw", "_Get Bandwidth"},
    {"allgather", " Allgather Latency"},
    {"allreduce", " Allreduce Latency"},
    {"alltoall", " All-to-All Personalized Exchange Latency"},
    {"barrier", " Barrier Latency"},
    {"broadcast", " Broadcast Latency"},
    {"reduce", " Reduce Latency"},
    {"reduce_scatter", " Reduce_scatter Latency"},
});

bool is_one_sided(const Record& record) {
  return record.test.starts_with("put") || record.test.starts_with("get");
}

std::string title_line(const Record& record, const OsuStyle& style) {
  const OsuTitle& title = *std::ranges::find(kOsuTitles, record.test, &OsuTitle::test);
  std::string words(record.multi_pair ? title.of_many_pairs
                    : record.bidir    ? title.both_ways
                                      : title.usual);
  if (style.benchmark.ends_with("_block")) words.insert(words.rfind(' '), "_block");
  std::string device;
  if (record.memory.find("cuda") != std::string::npos) device = "-CUDA";
  if (record.memory.find("rocm") != std::string::npos) device = "-ROCM";
  // The device follows "MPI", or "MPI_Put".
  const std::size_t place = words.find(' ');
  return fmt::format("# OSU MPI{}{}{} Test v7.4\n", words.substr(0, place), device,
                     words.substr(place));
}

std::string_view datatype_of(const Record& record) {
  return record.type == "i32" ? "MPI_INT" : record.type == "f32" ? "MPI_FLOAT" : "MPI_CHAR";
}

struct OsuColumn {
  std::string_view title;
  std::string (*cell)(const Record& record);
};

std::string two_decimals(double value) { return fmt::format("{:.2f}", value); }

template <double LatencyFigures::*kFigure>
std::string osu_latency(const Record& record) {
  return two_decimals(record.latency_us.value().*kFigure);
}

template <double RankSummary::*kFigure>
std::string rank_latency(const Record& record) {
  return two_decimals(record.across_ranks.value().*kFigure);
}

std::string megabytes(const Record& record) {
  return two_decimals(record.bandwidth_bytes_per_s.value() / 1e6);
}

std::vector<OsuColumn> columns_for(const Record& record, const OsuStyle& style) {
  std::vector<OsuColumn> columns;
  if (!record.test.ends_with("_bw")) {
    columns.push_back({is_one_sided(record) ? "Latency (us)" : "Avg Latency(us)",
                       osu_latency<&LatencyFigures::mean>});
  } else if (!record.multi_pair) {
    columns.push_back({"Bandwidth (MB/s)", megabytes});
  } else {
    columns.push_back({"MB/s", megabytes});
    if (style.shows_message_rate) {
      columns.push_back({"Messages/s", [](const Record& row) {
                           return two_decimals(row.messages_per_s.value());
                         }});
    }
  }
  if (style.shows_rank_range) {
    columns.push_back({"Min Latency(us)", rank_latency<&RankSummary::min>});
    columns.push_back({"Max Latency(us)", rank_latency<&RankSummary::max>});
    columns.push_back(
        {"Iterations", [](const Record& row) { return std::to_string(row.iterations.value()); }});
  }
  // A row whose data was wrong has failed, and has no line.
  if (style.shows_validation)
    columns.push_back({"Validation", [](const Record&) { return std::string("Pass"); }});
  if (style.shows_percentiles) {
    columns.push_back({"P50 Tail Lat(us)", osu_latency<&LatencyFigures::p50>});
    columns.push_back({"P90 Tail Lat(us)", osu_latency<&LatencyFigures::p90>});
    columns.push_back({"P99 Tail Lat(us)", osu_latency<&LatencyFigures::p99>});
  }
  return columns;
}

class OsuPrinter final : public Printer {
 public:
  explicit OsuPrinter(OsuStyle style) : style_(std::move(style)) {}

  void expect(const Record& record, std::optional<double> /*percentile*/) override {
    if (!columns_.empty()) return;
    first_ = record;
    columns_ = columns_for(record, style_);
  }

  std::string begin(const System& system) override {
    std::string text = '\n' + title_line(first_, style_);
    text += fmt::format("# Measured by perftest, over transport {}\n", first_.transport);
    if (first_.multi_pair && first_.outstanding > 1U) {
      text += fmt::format("# [ pairs: {} ] [ window size: {} ]\n", system.hosts.size() / 2,
                          first_.outstanding.value_or(1));
    }
    const bool has_sizes = first_.test != "barrier";
    if (has_sizes) text += fmt::format("# Datatype: {}.\n", datatype_of(first_));
    std::string titles = has_sizes ? fmt::format("{:<{}}", "# Size", kSizeWidth) : "#";
    for (const OsuColumn& column : columns_) {
      titles += fmt::format("{:>{}}", column.title,
                            titles == "#" ? column.title.size() + 1 : kFigureWidth);
    }
    return text + titles + '\n';
  }

  // A row without figures has no line; its reason is on standard error.
  std::string row(const RowResults& results) override {
    const Record& record = results.records.front();
    const std::size_t index = rows_++;
    if (!record.is_ok()) return {};
    notes_.add(record);
    const std::uint64_t size =
        style_.sizes.empty() ? record.size.value_or(0) : style_.sizes.at(index);
    std::string line = record.test == "barrier" ? "" : fmt::format("{:<{}}", size, kSizeWidth);
    for (const OsuColumn& column : columns_)
      line += fmt::format(" {:>{}}", column.cell(record), kFigureWidth - 1);
    return line + '\n';
  }

  std::vector<std::string> remarks() const override { return notes_.lines(); }

 private:
  static constexpr std::size_t kSizeWidth = 10;
  static constexpr std::size_t kFigureWidth = 18;

  OsuStyle style_;
  Record first_;
  std::size_t rows_ = 0;
  std::vector<OsuColumn> columns_;
  NoteRemarks notes_;
};

}  // namespace

std::unique_ptr<Printer> make_osu_printer(const OsuStyle& style) {
  return std::make_unique<OsuPrinter>(style);
}

}  // namespace perftest::output
