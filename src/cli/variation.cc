#include "cli/variation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/errors.h"
#include "core/text.h"
#include "core/values.h"

namespace perftest::cli {
namespace {

constexpr std::string_view kAdviceToCompare = "compare two values with --ab";

// Such as "1:256" or "8k:1m:4", but not "mlx5_0:1".
bool is_range(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  return parts.size() > 1 && std::ranges::all_of(parts, [](std::string_view part) {
           return !part.empty() && std::isdigit(static_cast<unsigned char>(part.front())) != 0;
         });
}

std::vector<std::string> parse_values(std::string_view text) {
  const bool is_literal = text.find(';') != std::string_view::npos;
  if (text.ends_with(';')) text.remove_suffix(1);
  std::vector<std::string> values;
  for (std::string_view piece : split(text, is_literal ? ';' : ',')) {
    piece.remove_prefix(std::min(piece.find_first_not_of(' '), piece.size()));
    if (piece.empty()) throw UsageError("the list has an empty entry");
    if (printable(piece) != piece) throw UsageError("a value has a control character");
    if (is_literal || !is_range(piece)) {
      values.push_back(trim_end(std::string(piece)));
      continue;
    }
    for (const std::uint64_t value : parse_sizes(piece)) values.push_back(std::to_string(value));
  }
  std::set<std::string> seen;
  std::erase_if(values, [&](const std::string& value) { return !seen.insert(value).second; });
  return values;
}

// By its letter or its long name, with or without the dashes. Null if there is none.
const Option* option_named(std::string_view name, const Inventory& inventory) {
  name.remove_prefix(std::min(name.find_first_not_of('-'), name.size()));
  for (const Option* option : option_table(inventory)) {
    const bool has_letter = name.size() == 1 && option->letter == name.front();
    if (option->topic < Topic::hidden && (has_letter || option->name == name)) return option;
  }
  return nullptr;
}

void check_option(Variation& variation, const Inventory& inventory) {
  const Option& option = *variation.option;
  if (!option.is_per_row()) {
    throw UsageError(fmt::format("--{} is for the whole run, and not for a row; {}", option.name,
                                 kAdviceToCompare));
  }
  if (option.name == "sizes") throw UsageError("--sizes is a sweep already; give it as an option");
  for (std::string& value : variation.values) {
    if (option.value.empty()) value = parse_choice(value, {"off", "on"}) == 0 ? "off" : "on";
    SpecBuilder builder{inventory};
    if (const std::optional<Setting> setting = variation.setting_for(value))
      setting->apply(builder);
    if (!builder.spec.refusal.empty()) throw UsageError(builder.spec.refusal);
  }
}

[[noreturn]] void reject_name(const std::string& name, const Inventory& inventory) {
  std::vector<std::string> names;
  for (const Option* option : option_table(inventory)) {
    if (option->is_per_row() && option->topic < Topic::hidden) names.emplace_back(option->name);
  }
  if (lowercase(name) != name && name.size() > 1) {
    throw UsageError(fmt::format("{} is no variable that --vary can give a transport; {}", name,
                                 kAdviceToCompare));
  }
  throw UsageError(
      fmt::format("{} is no option and no tuning variable{}", name, suggestion(name, names)));
}

[[noreturn]] void reject_for_launcher(const std::string& variable, const TransportInfo& transport) {
  throw UsageError(fmt::format("transport {} starts only once in a job, so {} cannot change; {}",
                               transport.name, variable, kAdviceToCompare));
}

void check_variable(const std::string& name, const Inventory& inventory) {
  const auto reader = std::ranges::find_if(
      inventory.transports, [&](const TransportInfo& each) { return each.is_tuned_by(name); });
  if (reader == inventory.transports.end()) reject_name(name, inventory);
  if (reader->known_variables == nullptr) reject_for_launcher(name, *reader);
  const std::vector<std::string> known = reader->known_variables();
  if (known.empty()) {
    throw UsageError(fmt::format("transport {} is unavailable: {}", reader->name, reader->absent));
  }
  if (std::ranges::count(known, name) == 0) {
    throw UsageError(fmt::format("transport {} knows no variable {}{}", reader->name, name,
                                 suggestion(name, known)));
  }
}

}  // namespace

std::optional<Setting> Variation::setting_for(const std::string& value) const {
  if (option == nullptr) return std::nullopt;
  if (!option->value.empty()) return Setting{option, value};
  if (value == "on") return Setting{option, ""};
  return std::nullopt;
}

Variation parse_variation(std::string_view text, const Inventory& inventory) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw UsageError("write it as NAME=VALUES, such as O=1:256 or UCX_RNDV_THRESH=8k,64k");
  }
  Variation variation{std::string(text.substr(0, equals)),
                      option_named(text.substr(0, equals), inventory),
                      parse_values(text.substr(equals + 1))};
  if (variation.option != nullptr) {
    variation.name = variation.option->name;
    check_option(variation, inventory);
  } else {
    check_variable(variation.name, inventory);
  }
  return variation;
}

bool is_tuned_by(const Spec& spec, const std::string& variable, const Inventory& inventory) {
  if (spec.transport == kAutoTransport) return true;
  const TransportInfo* transport = inventory.find_transport(spec.transport);
  if (transport == nullptr) return false;
  // Such a library may be built on the one that the variable is for.
  if (!transport->launcher.empty()) reject_for_launcher(variable, *transport);
  return transport->is_tuned_by(variable);
}

}  // namespace perftest::cli
