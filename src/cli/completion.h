// The script that completes perftest's options in bash, from the option table.
#pragma once

#include <string>

#include "core/inventory.h"

namespace perftest::cli {

std::string bash_completion(const Inventory& inventory);

}  // namespace perftest::cli
