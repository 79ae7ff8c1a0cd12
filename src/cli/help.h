// --help and the manual page, from the option table and the inventory.
#pragma once

#include <string>

#include "core/inventory.h"

namespace perftest::cli {

std::string help_text(const Inventory& inventory);

// In troff's man macros.
std::string man_page(const Inventory& inventory);

}  // namespace perftest::cli
