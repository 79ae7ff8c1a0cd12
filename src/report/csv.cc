// CSV, with the JSON keys as its header. New columns go at the end.
#include "report/csv.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/text.h"
#include "report/printer.h"
#include "report/record.h"

namespace perftest::report {
namespace {

// Paths into a record; the header has '_' for '/'.
// clang-format off
constexpr std::array kColumns{
    "name", "test", "transport", "backend", "level", "size", "senders", "outstanding", "fc_window",
    "ranks", "status", "reason", "verified", "warmup_iterations", "iterations", "messages", "bytes",
    "seconds", "bandwidth_bytes_per_s", "messages_per_s", "latency_us/kind", "latency_us/samples",
    "latency_us/mean", "latency_us/min", "latency_us/p50", "latency_us/p90", "latency_us/p99",
    "latency_us/p999", "latency_us/max", "notes", "path", "disable_p2p", "split", "working_set",
    "fence", "quiet_each", "memory", "elements", "channels", "channel_policy", "gpus"};
// clang-format on

std::string scalar(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string field(const Json& value) {
  if (!value.is_array()) return csv_field(scalar(value));
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(scalar(item));
  return csv_field(join(items, " "));
}

class CsvPrinter final : public Printer {
 public:
  std::string begin(const System& /*system*/, std::span<const Result> /*rows*/) override {
    std::string header = join(std::vector<std::string>(kColumns.begin(), kColumns.end()), ",");
    std::replace(header.begin(), header.end(), '/', '_');
    return header + '\n';
  }

  std::string row(const Result& result) override {
    const Json record = record_of(result);
    std::vector<std::string> fields;
    for (const char* column : kColumns) {
      const Json::json_pointer path(std::string("/") + column);
      fields.push_back(record.contains(path) ? field(record.at(path)) : "");
    }
    return join(fields, ",") + '\n';
  }
};

}  // namespace

std::string csv_field(std::string_view raw) {
  std::string text = printable(raw);
  // A spreadsheet would run it as a formula.
  if (text.find_first_of("=+-@") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::unique_ptr<Printer> make_csv_printer() { return std::make_unique<CsvPrinter>(); }

}  // namespace perftest::report
