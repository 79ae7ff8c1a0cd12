#include "output/ucx_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/text.h"
#include "output/csv.h"
#include "output/ucx_banner.h"

namespace perftest::output {
namespace {

constexpr std::string_view kUpperRule =
    "+--------------+--------------+------------------------------+---------------------+----------"
    "-------------+\n";
constexpr std::string_view kLowerRule =
    "+--------------+--------------+----------+---------+---------+----------+----------+----------"
    "-+-----------+\n";

// Time for an iteration in microseconds, MB/s and messages a second.
struct Rates {
  double time_us;
  double megabytes;
  double messages;
};

Rates rates_between(const Figures& before, const Figures& now, const Spec& spec) {
  const double seconds = (now.time - before.time).count();
  const auto iterations = static_cast<double>(now.iterations - before.iterations);
  return {seconds * 1e6 / iterations / (spec.pattern == Pattern::ping_pong ? 2 : 1),
          static_cast<double>(now.bytes - before.bytes) / seconds / kMiB,
          static_cast<double>(now.messages - before.messages) / seconds};
}

class UcxPrinter final : public Printer {
 public:
  explicit UcxPrinter(UcxStyle style) : style_(std::move(style)) {}

  std::string begin(const System& /*system*/, std::span<const Result> rows) override {
    const Spec& first = rows.front().spec;
    const double rank = first.percentile.value_or(50);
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
        style_.shows_banner ? ucx_banner(first) : "", kUpperRule,
        style_.says_latency ? "latency" : "overhead", kLowerRule,
        style_.final_only ? " Test" : "Stage", rank, kLowerRule);
  }

  std::string interim(const Spec& spec, const Figures& so_far) override {
    if (style_.final_only) return {};
    std::string text = heading(spec);
    text += line(spec, so_far, style_.as_csv ? csv_labels(spec) : "[thread 0]", false, "");
    reported_ = so_far;
    return text;
  }

  // A row without figures has no line; its reason is on standard error.
  std::string row(const Result& result) override {
    std::string text = heading(result.spec);
    if (result.figures) {
      const std::string start = style_.as_csv       ? csv_labels(result.spec)
                                : style_.final_only ? names(result.spec) + "          "
                                                    : "Final:    ";
      text += line(result.spec, *result.figures, start, true, result.path);
    }
    headed_ = false;
    reported_ = {};
    return text;
  }

 private:
  std::vector<std::string> labels(const Spec& spec) const {
    std::vector<std::string> all = spec.labels;
    std::ranges::replace(all, std::string(), std::string(spec.test->name));
    if (style_.shows_size) all.push_back(std::to_string(spec.size_bytes));
    return all;
  }

  std::string names(const Spec& spec) const { return printable(join(labels(spec), "/")); }

  std::string csv_labels(const Spec& spec) const {
    std::string text;
    for (const std::string& label : labels(spec)) text += csv_field(label) + ',';
    return text;
  }

  // Once for each row of a batch: the rule, with the names written over it.
  std::string heading(const Spec& spec) {
    const std::string text = names(spec);
    if (std::exchange(headed_, true) || text.empty() || style_.as_csv || style_.final_only)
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

  std::string line(const Spec& spec, const Figures& figures, const std::string& start,
                   bool is_final, const std::string& path) const {
    const Rates all = rates_between({}, figures, spec);
    // The stretch that closes a run is too short to stand for the time since the last report.
    const bool is_brief = figures.time - reported_.time < Seconds(0.01);
    const Rates recent = is_brief ? all : rates_between(reported_, figures, spec);
    const double percentile = figures.latency.chosen.count() * 1e6;
    if (style_.as_csv) {
      return fmt::format("{}{:4},{:.3f},{:.3f},{:.3f},{:.2f},{:.2f},{:.0f},{:.0f}\n", start,
                         figures.iterations, percentile, recent.time_us, all.time_us,
                         recent.megabytes, all.megabytes, recent.messages, all.messages);
    }
    const std::string iterations = whole(static_cast<double>(figures.iterations));
    const std::string end = style_.extra_info ? "  " + printable(path) + '\n' : "\n";
    if (is_final && spec.senders > 1 && !spec.initiator.issues_on_gpu()) {
      return fmt::format("{}{:>18} {:29.3f} {:22.2f} {:>{}}{}", start, iterations, all.time_us,
                         all.megabytes, whole(all.messages), style_.groups_digits ? 24 : 23, end);
    }
    return fmt::format("{}{:>18} {:10.3f} {:9.3f} {:9.3f} {:11.2f} {:10.2f} {:>11} {:>11}{}", start,
                       iterations, percentile, recent.time_us, all.time_us, recent.megabytes,
                       all.megabytes, whole(recent.messages), whole(all.messages), end);
  }

  UcxStyle style_;
  Figures reported_;
  bool headed_ = false;
};

}  // namespace

std::unique_ptr<Printer> make_ucx_printer(UcxStyle style) {
  return std::make_unique<UcxPrinter>(std::move(style));
}

}  // namespace perftest::output
