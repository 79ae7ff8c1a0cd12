// The box in which ucx_perftest describes its test.
#pragma once

#include <string>

#include "core/spec.h"

namespace perftest::output {

// Without its lower edge, which is the table's first line.
std::string ucx_banner(const Spec& spec);

}  // namespace perftest::output
