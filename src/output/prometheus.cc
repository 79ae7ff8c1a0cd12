#include "output/prometheus.h"

#include <fmt/format.h>

#include <array>
#include <map>

#include "analysis/settings.h"
#include "core/fields.h"
#include "core/record_json.h"
#include "core/series.h"
#include "core/text.h"

namespace perftest::output {
namespace {

using Sample = std::optional<double>;

struct Gauge {
  std::string_view name;  // after "perftest_"
  std::string_view help;
  Sample (*of)(const Record& record);
};

template <std::optional<double> Record::*kFigure>
Sample figure_sample(const Record& record) {
  return record.*kFigure;
}

template <double LatencyFigures::*kFigure>
Sample latency_sample(const Record& record) {
  if (!record.latency_us) return {};
  return *record.latency_us.*kFigure / kMicrosecondsPerSecond;
}

template <double Load::Figures::*kFigure>
Sample load_sample(const Record& record) {
  if (!record.load || !record.load->figures) return {};
  return *record.load->figures.*kFigure;
}

template <Metric kMetric>
Sample worst_point_sample(const Record& record) {
  if (record.series.empty() || record.series_metric != key_of(kMetric)) return {};
  const Point& point = worst_point_of(record.series, kMetric);
  return point.worst.value_or(point.value) /
         (kMetric == Metric::latency ? kMicrosecondsPerSecond : 1);
}

// clang-format off
constexpr auto kGauges = std::to_array<Gauge>({
  {"row_ok", "1 if the row ran to its end and was verified, else 0.",
   [](const Record& record) -> Sample { return record.is_ok() ? 1 : 0; }},
  {"row_skipped", "1 if the row could not run on these hosts, else 0.",
   [](const Record& record) -> Sample { return record.status == RowStatus::skipped ? 1 : 0; }},
  {"limit_missed", "1 if the row or a point of its series missed a limit, else 0.",
   [](const Record& record) -> Sample { return record.limit_missed.empty() ? 0 : 1; }},
  {"duration_seconds", "The length of the timed run.", figure_sample<&Record::seconds>},
  {"bandwidth_bytes_per_second", "The bytes delivered, over the timed run.",
   figure_sample<&Record::bandwidth_bytes_per_s>},
  {"bus_bandwidth_bytes_per_second", "A collective's bus bandwidth.",
   figure_sample<&Record::busbw_bytes_per_s>},
  {"messages_per_second", "The messages delivered, over the timed run.",
   figure_sample<&Record::messages_per_s>},
  {"flops_per_second", "The floating-point operations of all ranks.", figure_sample<&Record::flop_per_s>},
  {"latency_mean_seconds", "The mean latency; in a stream, the time between operations.",
   latency_sample<&LatencyFigures::mean>},
  {"latency_p50_seconds", "The median of that latency.", latency_sample<&LatencyFigures::p50>},
  {"latency_p99_seconds", "The 99th percentile of that latency.", latency_sample<&LatencyFigures::p99>},
  {"latency_max_seconds", "The longest sample of that latency.", latency_sample<&LatencyFigures::max>},
  {"worst_point_bandwidth_bytes_per_second", "The lowest bandwidth in the series of --every.",
   worst_point_sample<Metric::bandwidth>},
  {"worst_point_latency_seconds", "The highest mean latency in the series of --every.",
   worst_point_sample<Metric::latency>},
  {"load_slowdown_mean_ratio", "The mean latency beside --load over that without.",
   load_sample<&Load::Figures::slowdown_mean>},
  {"load_slowdown_p99_ratio", "The 99th percentile beside --load over that without.",
   load_sample<&Load::Figures::slowdown_p99>},
  {"load_bandwidth_bytes_per_second", "The rate of the traffic of --load.",
   load_sample<&Load::Figures::bandwidth_bytes_per_s>},
});
// clang-format on

// Empty for an empty value, which Prometheus takes as no label.
std::string label_text(std::string_view name, std::string_view value) {
  if (value.empty()) return {};
  std::string text = fmt::format("{}=\"", name);
  for (const char letter : printable(as_valid_utf8(value))) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text + '"';
}

// The labels are what was asked for, so that a row that fails keeps its time series.
std::string labels_of(const Record& record) {
  analysis::Settings settings = analysis::settings_of(record);
  for (const Field& field : fields()) {
    if (field.kind == Field::Kind::late_setting) settings.erase(std::string(field.key));
  }
  const bool names_hosts = record.is_one_of_all_pairs() && record.hosts.size() == 2;
  const std::string ranks =
      record.is_one_of_all_pairs() ? fmt::format("{},{}", record.ranks[0], record.ranks[1]) : "";
  return analysis::join_present(
      {label_text("name", record.name), label_text("test", record.test),
       label_text("transport", record.transport),
       label_text("size", record.size && !record.self_sized ? std::to_string(*record.size) : ""),
       label_text("settings", analysis::spell_settings(settings)),
       label_text("varied", spell_varied(record)), label_text("ranks", ranks),
       label_text("from", names_hosts ? record.hosts[0] : ""),
       label_text("to", names_hosts ? record.hosts[1] : "")},
      ",");
}

std::string family_text(std::string_view name, std::string_view help, std::string_view samples) {
  if (samples.empty()) return {};
  return fmt::format("# HELP perftest_{0} {1}\n# TYPE perftest_{0} gauge\n{2}", name, help,
                     samples);
}

std::string acceptance_text(const Conclusion& conclusion) {
  std::string results;
  for (const std::string_view name : kAcceptResultNames) {
    results += fmt::format("perftest_acceptance_result{{result=\"{}\"}} {}\n", name,
                           name == name_of(conclusion.result) ? 1 : 0);
  }
  std::string hosts;
  for (const std::string& host : conclusion.exclude) {
    hosts += fmt::format("perftest_host_excluded{{{}}} 1\n", label_text("host", host));
  }
  return family_text("acceptance_result", "1 for the result of --accept.", results) +
         family_text("host_excluded", "1 for a host that --accept would leave out.", hosts);
}

// The samples of a gauge must stand together, so all is printed at the end.
class PrometheusPrinter final : public Printer {
 public:
  std::string row(const RowResults& results) override {
    for (const Record& record : results.records) {
      std::string labels = labels_of(record);
      // The collector refuses a file in which two samples have the same labels.
      if (const int uses = ++uses_of_labels_[labels]; uses > 1)
        labels += fmt::format(",copy=\"{}\"", uses);
      for (std::size_t i = 0; i < kGauges.size(); ++i) {
        const Sample sample = kGauges.at(i).of(record);
        if (sample)
          samples_.at(i) +=
              fmt::format("perftest_{}{{{}}} {}\n", kGauges.at(i).name, labels, *sample);
      }
    }
    return {};
  }

  std::string end(const System& system) override {
    std::string text;
    for (std::size_t i = 0; i < kGauges.size(); ++i) {
      text += family_text(kGauges.at(i).name, kGauges.at(i).help, samples_.at(i));
    }
    return system.acceptance ? text + acceptance_text(system.acceptance->conclusion) : text;
  }

 private:
  std::array<std::string, kGauges.size()> samples_;
  std::map<std::string, int> uses_of_labels_;
};

}  // namespace

std::unique_ptr<Printer> make_prometheus_printer() { return std::make_unique<PrometheusPrinter>(); }

}  // namespace perftest::output
