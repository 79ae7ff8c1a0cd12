// The table for people: every figure with its unit, and a legend below.
#pragma once

#include <memory>

#include "output/printer.h"

namespace perftest::output {

std::unique_ptr<Printer> make_table_printer(const Tests& tests);

}  // namespace perftest::output
