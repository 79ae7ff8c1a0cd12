// The tests in which all ranks compute at once, and their options.
#pragma once

#include "core/inventory.h"

namespace perftest::workload {

void add_compute_tests(Inventory& inventory);

}  // namespace perftest::workload
