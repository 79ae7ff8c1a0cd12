// The output of --list and --version.
#pragma once

#include <map>
#include <string>

#include "core/inventory.h"

namespace perftest::output {

std::string list_as_table(const Inventory& inventory);
std::string list_as_csv(const Inventory& inventory);
std::string list_as_json(const Inventory& inventory);

std::string version_text(const std::map<std::string, std::string>& libraries);

}  // namespace perftest::output
