// CSV, with the JSON keys as its header.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "output/printer.h"

namespace perftest::output {

// Quoted where it must be, and harmless in a spreadsheet or on a terminal.
std::string csv_field(std::string_view raw);

std::unique_ptr<Printer> make_csv_printer();

}  // namespace perftest::output
