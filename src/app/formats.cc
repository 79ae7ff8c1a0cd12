#include "app/formats.h"

#include "output/csv.h"
#include "output/json.h"
#include "output/table.h"

namespace perftest::app {

PrinterSetup printer_setup(const cli::RunOptions& options, const Inventory& inventory) {
  return {output::own_version(),
          inventory.tests,
          {.final_only = options.final_only,
           .as_csv = options.as_csv,
           .groups_digits = options.groups_digits,
           .extra_info = options.extra_info}};
}

std::unique_ptr<output::Printer> make_printer(cli::Format format, const PrinterSetup& setup) {
  switch (format) {
    case cli::Format::csv: return output::make_csv_printer();
    case cli::Format::json: return output::make_json_printer(setup.version);
    case cli::Format::ucx: return output::make_ucx_printer(setup.ucx_style);
    case cli::Format::markdown:  // only a comparison has it
    case cli::Format::table: break;
  }
  return output::make_table_printer(setup.tests);
}

}  // namespace perftest::app
