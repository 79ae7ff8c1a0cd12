// The layout of nccl-tests. Its GB is 10^9 bytes.
#pragma once

#include <memory>

#include "core/imitation.h"
#include "output/printer.h"

namespace perftest::output {

// The rows must be collectives, in twos: out of place, and then the same in place.
std::unique_ptr<Printer> make_nccl_tests_printer(NcclStyle style);

}  // namespace perftest::output
