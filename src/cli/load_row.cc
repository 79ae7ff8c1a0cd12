#include "cli/load_row.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/batch.h"
#include "cli/finish.h"

namespace perftest::cli {
namespace {

Settings settings_of_load(const Spec& row, Parser& parser) {
  constexpr auto kOfTheRowAlone =
      std::to_array<std::string_view>({"iterations", "duration", "sizes", "every", "load", "min-bw",
                                       "min-busbw", "max-lat", "max-p99"});
  ParsedWords parsed = parser.parse(split_words(row.load_options));
  if (!parsed.operands.empty() || !includes(parsed.settings, "test")) {
    throw UsageError("give the options of one test, such as --load '-t put_bw -s 1M'");
  }
  for (const Setting& setting : parsed.settings) {
    const std::string_view name = setting.option->name;
    if (name == "all-pairs") throw UsageError("for traffic among all, give -t alltoall");
    if (!setting.option->is_per_row() || std::ranges::count(kOfTheRowAlone, name) > 0) {
      throw UsageError(setting.spelling() + " is not for the load; give it outside the quotes");
    }
  }
  Settings inherited{{find_shared_option("timeout"), fmt::format("{}ns", row.timeout.count())},
                     {find_shared_option("iterations"), "0"}};
  if (row.disable_p2p) inherited.push_back({find_shared_option("disable-p2p"), ""});
  parsed.settings.insert(parsed.settings.begin(), inherited.begin(), inherited.end());
  return parsed.settings;
}

std::vector<const Setting*> pointers_to_settings(const Settings& settings) {
  std::vector<const Setting*> pointers;
  for (const Setting& setting : settings) pointers.push_back(&setting);
  return pointers;
}

Row row_of_load(Settings settings, const Inventory& inventory, std::vector<std::string>& warnings) {
  std::vector<const Setting*> applied = pointers_to_settings(settings);
  SpecBuilder builder = builder_of(applied, inventory);
  // `auto` would give a collective to MPI.
  if (builder.spec.test->collective && !builder.names_transport && !builder.spec.uses_gpu()) {
    const auto usual = std::ranges::find_if(inventory.transports, &TransportInfo::is_default);
    settings.push_back({find_shared_option("transport"), usual->name});
    applied = pointers_to_settings(settings);
    builder.spec = builder_of(applied, inventory).spec;
  }

  Row load{finish(builder), {}};
  const TransportInfo* transport = inventory.find_transport(load.spec.transport);
  if (transport != nullptr && !transport->launcher.empty()) {
    throw UsageError(
        fmt::format("the load has processes of its own, and transport {} starts only once in a "
                    "job; use another",
                    transport->name));
  }
  if (load.spec.test->participants == Participants::ring)
    throw UsageError("this test makes no steady traffic");
  if (!load.spec.refusal.empty()) throw UsageError(load.spec.refusal);
  for (const Setting& setting : settings) {
    if (std::ranges::count(applied, &setting) > 0) {
      load.options.options.emplace_back(setting.option->name, setting.value);
    } else if (setting.option->name != "disable-p2p") {
      warnings.push_back(fmt::format("--load: {} has no effect: it is for {}", setting.spelling(),
                                     setting.option->scope.description));
    }
  }
  if (builder.implies_transport)
    load.options.options.emplace_back("transport", load.spec.transport);
  return load;
}

}  // namespace

Row make_load_row(const Spec& row, Parser& parser, const Inventory& inventory,
                  std::vector<std::string>& warnings) {
  try {
    return row_of_load(settings_of_load(row, parser), inventory, warnings);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--load '{}': {}", row.load_options, error.what()));
  }
}

}  // namespace perftest::cli
