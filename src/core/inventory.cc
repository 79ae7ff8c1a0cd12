#include "core/inventory.h"

#include <set>
#include <utility>

#include "core/errors.h"
#include "core/text.h"

namespace perftest {
namespace {

// Every way to name a test: the tests' own names in order, and then all spellings sorted.
std::vector<std::string> test_spellings(const Inventory& inventory) {
  std::vector<std::string> spellings;
  std::set<std::string> others;
  for (const TestInfo* test : inventory.tests) {
    spellings.emplace_back(test->name);
    if (!test->alias.empty()) others.emplace(test->alias);
    for (const TransportInfo& transport : inventory.transports) {
      if (transport.test_prefix.empty() || !test->has_transport) continue;
      for (const std::string_view name : {test->name, test->prefixed_alias}) {
        if (!name.empty()) others.insert(std::string(transport.test_prefix).append(name));
      }
    }
  }
  spellings.insert(spellings.end(), others.begin(), others.end());
  return spellings;
}

}  // namespace

void Inventory::add_tests(std::span<const TestInfo> entries) {
  for (const TestInfo& test : entries) tests.push_back(&test);
}

TransportInfo& Inventory::add_transport(std::string name, std::string summary) {
  TransportInfo& transport = transports.emplace_back();
  transport.name = std::move(name);
  transport.summary = std::move(summary);
  return transport;
}

NamedTest Inventory::find_test(std::string_view name) const {
  const std::string wanted = lowercase(name);
  const auto selected = std::ranges::find_if(transports, [&](const TransportInfo& transport) {
    return !transport.test_prefix.empty() && wanted.starts_with(transport.test_prefix);
  });
  const bool prefixed = selected != transports.end();
  const std::string_view rest =
      std::string_view(wanted).substr(prefixed ? selected->test_prefix.size() : 0);

  for (const TestInfo* test : tests) {
    if (rest.empty() || (prefixed && !test->has_transport)) continue;
    if (rest == test->name || rest == (prefixed ? test->prefixed_alias : test->alias)) {
      return {test, prefixed ? selected->name : "",
              test->participants == Participants::pair && !rest.ends_with("_lat")};
    }
  }
  throw UsageError("no such test" + suggestion(wanted, test_spellings(*this)) +
                   "; --list shows them all");
}

const TransportInfo* Inventory::find_transport(std::string_view name) const {
  return name == kAutoTransport ? &auto_transport : find_named(transports, name);
}

std::vector<std::string_view> Inventory::tuning_variables() const {
  std::vector<std::string_view> starts = auto_transport.tuning_variables;
  for (const TransportInfo& transport : transports) {
    starts.insert(starts.end(), transport.tuning_variables.begin(),
                  transport.tuning_variables.end());
  }
  return starts;
}

std::string Inventory::device_variable() const {
  const auto found = std::ranges::find(transports, true, &TransportInfo::is_default);
  return found == transports.end() ? "" : std::string(found->device_variable);
}

bool Inventory::server_takes(std::string_view variable) const {
  return std::ranges::any_of(transports, [&](const TransportInfo& transport) {
    return transport.server_takes != nullptr && transport.server_takes(variable);
  });
}

}  // namespace perftest
