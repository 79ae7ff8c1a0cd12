// The text of --help, from the option table and the catalogue.
#pragma once

#include <string>

#include "core/inventory.h"

namespace perftest::cli {

std::string help_text(const Inventory& inventory);

}  // namespace perftest::cli
