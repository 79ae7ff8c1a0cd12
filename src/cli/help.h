// --help and the manual page, from the option table and the inventory.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/inventory.h"

namespace perftest::cli {

// The options of a topic, or with "all" every one. Any other word gives the common jobs.
std::string help_text(const Inventory& inventory, std::string_view topic);

// The words that may follow --help.
std::vector<std::string> help_topics();

// In troff's man macros.
std::string man_page(const Inventory& inventory);

}  // namespace perftest::cli
