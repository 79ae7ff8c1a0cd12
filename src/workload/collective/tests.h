// The tests in which all ranks exchange data at once.
#pragma once

#include "core/inventory.h"

namespace perftest::workload {

void add_collective_tests(Inventory& inventory);

}  // namespace perftest::workload
