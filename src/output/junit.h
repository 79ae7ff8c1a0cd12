// JUnit XML, which CI systems show: a test case for each result, and one for --accept's conclusion.
#pragma once

#include <memory>

#include "output/printer.h"

namespace perftest::output {

std::unique_ptr<Printer> make_junit_printer();

}  // namespace perftest::output
