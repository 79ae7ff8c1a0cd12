// What the leading rank tells the other between rows.
#pragma once

#include <variant>

#include "core/errors.h"
#include "core/spec.h"

namespace perftest::run {

// The next row to run, or that there is none and how to exit.
using Order = std::variant<Recipe, ExitCode>;

}  // namespace perftest::run
