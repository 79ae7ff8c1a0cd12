// The tests that move data between two ranks.
#pragma once

#include "core/inventory.h"

namespace perftest::workload {

void add_transfer_tests(Inventory& inventory);

}  // namespace perftest::workload
