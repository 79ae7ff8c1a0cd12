// The output of --compare.
#pragma once

#include <string>

#include "analysis/comparison.h"

namespace perftest::output {

std::string comparison_as_table(const analysis::Comparison& comparison);
std::string comparison_as_markdown(const analysis::Comparison& comparison);
std::string comparison_as_json(const analysis::Comparison& comparison);

}  // namespace perftest::output
