// From options to a validated Spec: the defaults that depend on other options, and the checks that
// span several.
#pragma once

#include "cli/options.h"

namespace perftest::cli {

// Both throw UsageError.
Spec finish(const Draft& draft);
Spec follow_recipe(const Recipe& recipe, const Inventory& inventory);

}  // namespace perftest::cli
