// Text as a CSV field.
#pragma once

#include <string>
#include <string_view>

namespace perftest::output {

// Quoted where it must be, and harmless in a spreadsheet or on a terminal.
std::string csv_field(std::string_view raw);

}  // namespace perftest::output
