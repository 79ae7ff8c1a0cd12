#include "app/formats.h"

#include <algorithm>
#include <array>

#include "output/csv.h"
#include "output/json.h"
#include "output/jsonl.h"
#include "output/junit.h"
#include "output/prometheus.h"
#include "output/table.h"

namespace perftest::app {
namespace {

struct Format {
  std::string_view name;
  std::string_view summary;  // for the help, where the name does not say it all
  std::unique_ptr<output::Printer> (*make_printer)(const PrinterSetup& setup);
};

std::unique_ptr<output::Printer> make_table(const PrinterSetup& setup) {
  return output::make_table_printer(setup.tests);
}

constexpr auto kFormats = std::to_array<Format>({
    {"table", "default", make_table},
    {"csv", "", [](const PrinterSetup&) { return output::make_csv_printer(); }},
    {"json", "",
     [](const PrinterSetup& setup) { return output::make_json_printer(setup.version); }},
    {"jsonl", "", [](const PrinterSetup&) { return output::make_jsonl_printer(); }},
    {"junit", "", [](const PrinterSetup&) { return output::make_junit_printer(); }},
    {"prometheus", "", [](const PrinterSetup&) { return output::make_prometheus_printer(); }},
    {"markdown", "for --compare and --ab", make_table},
    {"ucx", "ucx_perftest's",
     [](const PrinterSetup& setup) { return output::make_ucx_printer(setup.ucx_style); }},
});

}  // namespace

PrinterSetup printer_setup(const cli::RunOptions& options, const Inventory& inventory) {
  return {output::own_version(),
          inventory.tests,
          {.final_only = options.final_only,
           .as_csv = options.as_csv,
           .groups_digits = options.groups_digits,
           .extra_info = options.extra_info}};
}

void add_formats(Inventory& inventory) {
  for (const Format& format : kFormats) {
    inventory.formats.push_back({std::string(format.name), std::string(format.summary)});
  }
}

std::unique_ptr<output::Printer> make_printer(std::string_view format, const PrinterSetup& setup) {
  return std::ranges::find(kFormats, format, &Format::name)->make_printer(setup);
}

}  // namespace perftest::app
