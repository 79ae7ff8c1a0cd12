// One row of the option table. The options that all rows share are in cli/options.cc; a test or a
// transport adds its own to the Inventory.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "core/spec.h"

namespace perftest {

struct Inventory;

namespace cli {
struct RunOptions;
}

// A row while its options are being applied. cli::finish() makes a Spec of it.
struct SpecBuilder {
  const Inventory& inventory;
  Spec spec{};
  std::vector<std::uint64_t> sweep{};  // --sizes, which takes the place of the Spec's pieces
  std::optional<std::uint32_t> outstanding{};
  bool takes_window = false;       // see NamedTest
  bool names_transport = false;    // by --transport, or by a prefix of the test's name
  bool implies_transport = false;  // by one of that transport's own options
  bool names_size = false;
  bool names_shape = false;  // by -L, -T or --split
  bool has_prefix = false;   // the test's name has a transport's prefix

  // For scopes, which see a builder whose test, pattern and transport are final.
  bool is_transfer() const { return spec.test->participants == Participants::pair; }
  bool is_stream() const { return is_transfer() && spec.pattern == Pattern::stream; }
  bool is_put_ping_pong() const {
    return spec.pattern == Pattern::ping_pong && spec.test->uses(kPuts);
  }
  bool is_transfer_over(std::string_view transport) const {
    return is_transfer() && spec.transport == transport;
  }
};

// The sections of the help, in order.
enum class Topic : std::uint8_t {
  test,
  launch,
  server,
  size,
  length,
  over_time,
  senders,
  ping_pong,
  own_section,  // under the heading of the option's OptionGroup
  verdicts,
  output,
  hidden,   // parsed, but not shown
  internal  // only set by the program
};

// A setter throws UsageError with what is wrong with the value; its caller names the option.
using RowSetter = void (*)(SpecBuilder& builder, std::string_view value);
using RunSetter = void (*)(cli::RunOptions& run, std::string_view value);

// The setter of a switch.
template <auto kSwitch>
void turn_on(SpecBuilder& builder, std::string_view /*value*/) {
  builder.spec.*kSwitch = true;
}

// The rows on which an option has an effect. The option is left out of the others, so that no
// result names a setting that did not apply.
struct Scope {
  bool (*includes)(const SpecBuilder& row) = nullptr;  // null: all rows
  std::string_view description{};                      // follows "it is for" in a warning
};

struct Option {
  char letter;  // 0 if the option has none
  std::string_view name;
  std::string_view value;  // the value's placeholder in the help; empty for a switch
  Topic topic;
  std::string_view help;
  std::variant<RowSetter, RunSetter> setter;
  std::string_view rival{};  // an option that this one replaces
  Scope scope{};

  bool is_per_row() const { return std::holds_alternative<RowSetter>(setter); }
};

}  // namespace perftest
