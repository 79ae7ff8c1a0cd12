// What the backends and transports of a build are, as plain data for parsing, help and --list.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace perftest {

// Stands for the best transport between two given ranks.
inline constexpr std::string_view kAutoTransport = "auto";

// A backend or a transport.
struct Component {
  std::string name;
  std::string summary;
  std::string absent{};  // why it cannot be used; empty if it can
};

struct Inventory {
  std::vector<Component> backends;
  std::vector<Component> transports;
};

// Null if there is none of that name.
inline const Component* find_named(const std::vector<Component>& components,
                                   std::string_view name) {
  const auto found = std::find_if(components.begin(), components.end(),
                                  [&](const Component& each) { return each.name == name; });
  return found == components.end() ? nullptr : &*found;
}

}  // namespace perftest
