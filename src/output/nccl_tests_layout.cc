#include "output/nccl_tests_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/element_type.h"
#include "core/text.h"
#include "output/note_remarks.h"

namespace perftest::output {
namespace {

constexpr auto kNcclTypeNames =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"i8", "int8"},
                                                                  {"u8", "uint8"},
                                                                  {"i32", "int32"},
                                                                  {"u32", "uint32"},
                                                                  {"i64", "int64"},
                                                                  {"u64", "uint64"},
                                                                  {"f16", "half"},
                                                                  {"bf16", "bfloat16"},
                                                                  {"f32", "float"},
                                                                  {"f64", "double"}});

std::string_view nccl_type_name(std::string_view type) {
  for (const auto& [own, theirs] : kNcclTypeNames) {
    if (own == type) return theirs;
  }
  return type;
}

// One half of a line.
struct Placement {
  double time_us;
  double algbw;
  double busbw;
  bool was_checked;
};

double time_of(const Record& record, NcclStyle::Average average) {
  switch (average) {
    case NcclStyle::Average::rank_0: return record.per_rank.at(0).value;
    case NcclStyle::Average::least: return record.across_ranks.value().min;
    case NcclStyle::Average::most: return record.across_ranks.value().max;
    case NcclStyle::Average::mean: break;
  }
  return record.latency_us.value().mean;
}

Placement placement_of(const Record& record, NcclStyle::Average average) {
  const double time_us = time_of(record, average);
  const double scale = record.latency_us.value().mean / time_us / 1e9;
  return {time_us, record.algbw_bytes_per_s.value() * scale,
          record.busbw_bytes_per_s.value() * scale, record.verified != name_of(Verify::off)};
}

// A row whose data was wrong has failed, and has no line.
std::string cells_of(const Placement& placement) {
  const int decimals = placement.time_us >= 10'000 ? 0 : placement.time_us >= 100 ? 1 : 2;
  return fmt::format("  {:7.{}f}  {:6.2f}  {:6.2f}  {:>6}", placement.time_us, decimals,
                     placement.algbw, placement.busbw, placement.was_checked ? "0" : "N/A");
}

std::string device_lines(const Record& record) {
  std::string text = "# Using devices\n";
  for (std::size_t i = 0; i < record.ranks.size(); ++i) {
    const auto gpu = std::ranges::find(record.gpus, record.ranks[i], &GpuInfo::rank);
    const std::string device =
        gpu == record.gpus.end()
            ? "in host memory"
            : fmt::format("device {:2} [{}] {}", gpu->index, gpu->bus_id, gpu->name);
    text += printable(fmt::format("#  Rank {:2} Group  0 on {:>10} {}", record.ranks[i],
                                  record.hosts.at(i), device)) +
            '\n';
  }
  return text;
}

std::string column_titles() {
  const auto line = [](std::array<std::string_view, 5> first,
                       std::array<std::string_view, 4> half) {
    const std::string cells =
        fmt::format("  {:>7}  {:>6}  {:>6}  {:>6}", half[0], half[1], half[2], half[3]);
    return trim_end(fmt::format("#{:>11}  {:>12}  {:>8}  {:>6}  {:>6}{}{}", first[0], first[1],
                                first[2], first[3], first[4], cells, cells)) +
           '\n';
  };
  return fmt::format("#\n#{:>74}{:>31}\n", "out-of-place", "in-place") +
         line({"size", "count", "type", "redop", "root"}, {"time", "algbw", "busbw", "#wrong"}) +
         line({"(B)", "(elements)", "", "", ""}, {"(us)", "(GB/s)", "(GB/s)", ""});
}

class NcclTestsPrinter final : public Printer {
 public:
  explicit NcclTestsPrinter(NcclStyle style) : style_(std::move(style)) {}

  void expect(const Record& record, std::optional<double> /*percentile*/) override {
    transport_ = record.transport;
    ++planned_;
  }

  std::string begin(const System& /*system*/) override {
    return fmt::format("# {}\n# Measured by perftest, over transport {}\n#\n", style_.parameters,
                       transport_);
  }

  // The heading waits for the first result, which names the GPUs.
  std::string row(const RowResults& results) override {
    const Record& record = results.records.front();
    const std::optional<Placement> earlier = std::exchange(out_of_place_, std::nullopt);
    if (!record.is_ok()) return {};
    notes_.add(record);
    has_missed_limit_ |= !record.limit_missed.empty();
    const Placement placement = placement_of(record, style_.average);
    std::string heading = measured_++ == 0 ? device_lines(record) + column_titles() : "";
    busbw_sum_ += placement.busbw;
    if (!record.in_place) out_of_place_ = placement;
    if (!record.in_place || !earlier) return heading;

    const std::uint64_t count = record.size.value() / parse_element_type(record.type).bytes();
    return heading + fmt::format("{:12}  {:12}  {:>8}  {:>6}  {:>6}{}{}\n",
                                 record.total_size.value(), count, nccl_type_name(record.type),
                                 record.op.empty() ? "none" : record.op,
                                 record.root ? std::to_string(*record.root) : "-1",
                                 cells_of(*earlier), cells_of(placement));
  }

  // A script that reads only the footers must not pass a run that has lost rows.
  std::string end(const System& /*system*/) override {
    if (measured_ < planned_) {
      return fmt::format(
          "# FAILED: {} of {} measurements have no result; standard error says why\n",
          planned_ - measured_, planned_);
    }
    return fmt::format("# Out of bounds values : 0 OK\n# Avg bus bandwidth    : {:g} {}\n#\n",
                       busbw_sum_ / static_cast<double>(measured_ + 2 * style_.empty_lines),
                       has_missed_limit_ ? "FAILED" : "");
  }

  std::vector<std::string> remarks() const override { return notes_.lines(); }

 private:
  NcclStyle style_;
  std::string transport_;
  std::size_t planned_ = 0;
  std::size_t measured_ = 0;
  double busbw_sum_ = 0;
  bool has_missed_limit_ = false;
  std::optional<Placement> out_of_place_;  // of the line that is half done
  NoteRemarks notes_;
};

}  // namespace

std::unique_ptr<Printer> make_nccl_tests_printer(NcclStyle style) {
  return std::make_unique<NcclTestsPrinter>(std::move(style));
}

}  // namespace perftest::output
