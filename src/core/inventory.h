// What the backends and transports of a build are, as plain data for parsing, help and --list.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace perftest {

// Stands for the best transport between two given ranks.
inline constexpr std::string_view kAutoTransport = "auto";

struct BackendInfo {
  std::string name;
  std::string summary;
  std::string absent{};  // why it cannot be used; empty if it can
  std::uint32_t warp_lanes = 32;
  std::uint32_t max_senders = 1024;
};

struct TransportInfo {
  std::string name;
  std::string summary;
  std::string absent{};  // why it cannot be used; empty if it can
  std::uint32_t default_fc_window = 1;
  bool needs_shared_memory = false;  // the ranks must be able to map each other's memory
  bool target_polls = false;         // data may move only while the target calls progress
};

struct Inventory {
  std::vector<BackendInfo> backends;
  std::vector<TransportInfo> transports;  // in the order in which `auto` tries them
};

// Null if there is none of that name.
template <class Component>
const Component* find_named(const std::vector<Component>& components, std::string_view name) {
  const auto found = std::find_if(components.begin(), components.end(),
                                  [&](const Component& each) { return each.name == name; });
  return found == components.end() ? nullptr : &*found;
}

}  // namespace perftest
