// The tests, transports and backends of a build, as each describes itself. Nothing here depends on
// a library, so the options of a transport that is not built still parse.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/option.h"
#include "core/test_info.h"
#include "core/text.h"

namespace perftest {

// Stands for the best transport between two given ranks.
inline constexpr std::string_view kAutoTransport = "auto";

// A backend or a transport, as --list shows it; or an output format, as the help does.
struct Component {
  std::string name;
  std::string summary;
  std::string absent{};  // why the component cannot be used; empty if it can
};

// Where a transport's senders can have several queues to the peer.
enum class ChannelSupport : std::uint8_t { none, on_gpu, everywhere };

// What a row's options name of its network. Either may be empty.
struct NamedNetwork {
  std::string device;    // such as "mlx5_0:1"
  std::string protocol;  // such as "rc_verbs"
};

// A transport's traits and hooks. Each is off unless the transport's add_to() sets it.
struct TransportInfo : Component {
  // The command to advise, if the ranks must come from a launcher. Such a transport runs in the
  // process that owns MPI.
  std::string launcher{};
  bool host_only = false;    // rows that use a GPU are skipped
  bool host_issues = false;  // -a with a GPU names only the memory
  bool lanes_copy = false;   // on a GPU, the issuing lanes may copy the bytes themselves
  ChannelSupport channels = ChannelSupport::none;
  bool (*honours_disable_p2p)(const Spec& spec) = nullptr;  // null: never

  // The environment variables that tune the transport, by the starts of their names.
  std::vector<std::string_view> tuning_variables{};
  // The whole names of those that --vary may set. Null if it may set none.
  std::vector<std::string> (*known_variables)() = nullptr;
  // The one of those that confines the transport to the network devices that it lists.
  std::string_view device_variable{};
  // Whether a server takes the variable from a client. None may name a file, a module or a command.
  bool (*server_takes)(std::string_view variable) = nullptr;

  bool is_tuned_by(std::string_view variable) const {
    return starts_with_any(variable, tuning_variables);
  }

  bool is_default = false;
  std::string_view test_prefix{};  // before a test's name, selects this transport too
  // Whether the row's options select this transport where none is named.
  bool (*is_implied_by)(const Spec& spec) = nullptr;
  // A stream's -O, if the transport overrides the test's default.
  std::optional<std::uint32_t> (*default_window)(const Spec& spec) = nullptr;
  // Copies into a client's row what a server takes from its own command line instead.
  void (*keep_server_settings)(Spec& row, const Spec& server) = nullptr;
  NamedNetwork (*named_network)(const Spec& spec) = nullptr;
  // A warning, if the row ignores one of these tuning variables when its ranks share memory.
  std::string (*warning_on_one_host)(const Spec& spec,
                                     const std::map<std::string, std::string>& variables) = nullptr;
};

// The options of a test or a transport.
struct OptionGroup {
  std::span<const Option> options;  // in static storage
  std::string_view heading{};       // in the help, over those of Topic::own_section
  bool is_of_tests = false;
};

struct NamedTest {
  const TestInfo* test;
  std::string transport;  // the one whose test_prefix the name has, else empty
  bool takes_window;      // under this name -O applies, if need be by making a stream of the test
};

struct Inventory {
  Tests tests;  // in static storage, so a Spec may outlive the inventory
  std::vector<Component> backends;
  std::vector<TransportInfo> transports;
  TransportInfo auto_transport{};  // the traits of a row whose transport is still `auto`
  std::vector<OptionGroup> option_groups;
  std::vector<Component> formats;

  void add_tests(std::span<const TestInfo> entries);

  // The reference is for filling in the traits, and is valid until the next call.
  TransportInfo& add_transport(std::string name, std::string summary);

  // Finds a test by its name or an alias, in any letter case. Throws UsageError, with the nearest
  // name, if there is none.
  NamedTest find_test(std::string_view name) const;

  // Finds `auto` too. Null for any other name, such as the empty one of a test with no transport.
  const TransportInfo* find_transport(std::string_view name) const;

  // The tuning variables of all transports together.
  std::vector<std::string_view> tuning_variables() const;
  // The variable that chooses a device for the default transport.
  std::string device_variable() const;
  // Whether a server takes the variable from a client, for any transport.
  bool server_takes(std::string_view variable) const;
};

template <class Components>
std::vector<std::string> names_of(const Components& components) {
  std::vector<std::string> names;
  names.reserve(components.size());
  for (const auto& component : components) names.emplace_back(component.name);
  return names;
}

// Null if there is no component of that name.
template <class Kind>
const Kind* find_named(const std::vector<Kind>& components, std::string_view name) {
  const auto found = std::find_if(components.begin(), components.end(),
                                  [&](const Component& each) { return each.name == name; });
  return found == components.end() ? nullptr : &*found;
}

}  // namespace perftest
