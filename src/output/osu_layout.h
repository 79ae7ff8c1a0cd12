// The layout of the OSU micro-benchmarks 7.4. Their MB is 10^6 bytes.
#pragma once

#include <memory>

#include "core/imitation.h"
#include "output/printer.h"

namespace perftest::output {

// All rows must be of one test.
std::unique_ptr<Printer> make_osu_printer(const OsuStyle& style);

}  // namespace perftest::output
