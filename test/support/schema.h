// Checks a saved document against docs/schema.json.
#pragma once

#include <string>

namespace perftest::test {

// One line for each fault; empty if there is none. The published schema allows the keys of later
// releases, but here a key that it does not describe is a fault.
std::string schema_faults(const std::string& document);

}  // namespace perftest::test
