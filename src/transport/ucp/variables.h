// UCX's environment variables, as --vary needs to know them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perftest::ucp {

// The variables of the UCX that is loaded, with all its modules. Empty in a build without UCX.
std::vector<std::string> known_variables();

// Whether the variable only tunes a protocol or chooses devices.
bool is_safe_from_a_client(std::string_view variable);

}  // namespace perftest::ucp
