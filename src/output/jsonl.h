// JSON Lines: an object for each point, result and verdict, as soon as it is known.
#pragma once

#include <memory>

#include "output/printer.h"

namespace perftest::output {

std::unique_ptr<Printer> make_jsonl_printer();

}  // namespace perftest::output
