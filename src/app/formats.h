// The registration of the output formats: the printer that each --format stands for.
#pragma once

#include <memory>
#include <string>

#include "cli/options.h"
#include "output/printer.h"
#include "output/ucx_layout.h"

namespace perftest::app {

struct PrinterSetup {
  std::string version;  // of the perftest that measured the results
  Tests tests;          // whose defaults the table leaves out
  output::UcxStyle ucx_style;
};

// With what the command line's flags say. The caller adds what depends on the rows.
PrinterSetup printer_setup(const cli::RunOptions& options, const Inventory& inventory);

std::unique_ptr<output::Printer> make_printer(cli::Format format, const PrinterSetup& setup);

}  // namespace perftest::app
