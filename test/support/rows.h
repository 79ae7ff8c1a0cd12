// Command lines as tests write them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/builtin.h"
#include "cli/plan.h"

namespace perftest::test {

// Splits at spaces outside quotes.
std::vector<std::string> words_of(std::string_view line);

cli::Plan plan_of(std::string_view line,
                  const Inventory& inventory = app::builtin_registry().inventory);

// The line's one row.
Spec spec_of(std::string_view line);

// The message of the UsageError that planning the line throws; fails the test if there is none.
std::string usage_error_of(std::string_view line);

// The built-in test of that name.
NamedTest find_test(std::string_view name);

// The built-in tests between two ranks that use these commands.
std::vector<std::string> test_names(Commands commands = ~Commands{0});

}  // namespace perftest::test
