#include "support/rows.h"

#include <gtest/gtest.h>

#include "cli/batch.h"
#include "cli/tools/stand_in.h"
#include "core/errors.h"

namespace perftest::test {

std::vector<std::string> words_of(std::string_view line) { return cli::split_words(line); }

static cli::CommandLine command_line_of(std::string_view line, const Inventory& inventory) {
  std::optional<cli::CommandLine> of_tool =
      cli::parse_as_tool("perftest", words_of(line), inventory, {});
  return of_tool ? std::move(*of_tool) : cli::parse_command_line(words_of(line), inventory);
}

cli::Plan plan_of(std::string_view line, const Inventory& inventory) {
  return cli::make_plan(command_line_of(line, inventory), inventory);
}

Spec spec_of(std::string_view line) {
  const cli::Plan plan = plan_of(line);
  EXPECT_EQ(plan.rows.size(), 1U) << line;
  return plan.rows.at(0).spec;
}

std::string usage_error_of(std::string_view line) {
  try {
    plan_of(line);
  } catch (const UsageError& error) {
    return error.what();
  }
  ADD_FAILURE() << "accepted: " << line;
  return {};
}

NamedTest find_test(std::string_view name) {
  return app::builtin_registry().inventory.find_test(name);
}

std::vector<std::string> test_names(Commands commands) {
  std::vector<std::string> names;
  const Inventory inventory = app::builtin_registry().inventory;
  for (const TestInfo* test : inventory.tests) {
    if (test->uses(commands)) names.emplace_back(test->name);
  }
  return names;
}

}  // namespace perftest::test
