#include "output/listing.h"

#include <fmt/format.h>

#include <vector>

#include "config.h"
#include "core/record_json.h"
#include "output/csv.h"

namespace perftest::output {
namespace {

struct Entry {
  std::string_view name;
  std::string_view summary;
  std::string_view absent;
};

struct Section {
  std::string kind;
  std::vector<Entry> entries{};
};

std::vector<Section> sections_of(const Inventory& inventory) {
  Section tests{"tests"};
  Section transports{"transports"};
  Section backends{"backends"};
  for (const TestInfo* test : inventory.tests)
    tests.entries.push_back({test->name, test->summary, ""});
  for (const Component& each : inventory.transports) {
    transports.entries.push_back({each.name, each.summary, each.absent});
  }
  transports.entries.push_back({kAutoTransport, inventory.auto_transport.summary, ""});
  for (const Component& each : inventory.backends) {
    backends.entries.push_back({each.name, each.summary, each.absent});
  }
  return {tests, transports, backends};
}

}  // namespace

std::string list_as_table(const Inventory& inventory) {
  std::string text;
  for (const Section& section : sections_of(inventory)) {
    text += fmt::format("{}{}:\n", text.empty() ? "" : "\n", section.kind);
    for (const Entry& entry : section.entries) {
      text += fmt::format("  {:<16} {}", entry.name, entry.summary);
      text += entry.absent.empty() ? "\n" : fmt::format(" (unavailable: {})\n", entry.absent);
    }
  }
  return text;
}

std::string list_as_csv(const Inventory& inventory) {
  std::string text = "list,name,available,reason,summary\n";
  for (const Section& section : sections_of(inventory)) {
    for (const Entry& entry : section.entries) {
      text += fmt::format("{},{},{},{},{}\n", section.kind, entry.name, entry.absent.empty(),
                          csv_field(entry.absent), csv_field(entry.summary));
    }
  }
  return text;
}

std::string list_as_json(const Inventory& inventory) {
  Json document;
  for (const Section& section : sections_of(inventory)) {
    for (const Entry& entry : section.entries) {
      document[section.kind].push_back({{"name", entry.name},
                                        {"available", entry.absent.empty()},
                                        {"reason", entry.absent},
                                        {"summary", entry.summary}});
    }
  }
  return to_indented_text(document);
}

std::string version_text(const std::map<std::string, std::string>& libraries) {
  std::string text = "perftest " PACKAGE_VERSION "\n";
  for (const auto& [name, version] : libraries) text += fmt::format("{} {}\n", name, version);
  return text;
}

}  // namespace perftest::output
