// The option table, which serves the command line, batch files, a peer's rows and the help.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/inventory.h"
#include "core/spec.h"

namespace perftest::cli {

// A row while its options are being applied. finish() makes Specs of it.
struct SpecBuilder {
  const Inventory& inventory;
  Spec spec{};
  std::vector<std::uint64_t> sweep{};  // --sizes, which takes the place of the Spec's pieces
  std::optional<std::uint32_t> outstanding{};
  bool takes_window = false;  // see NamedTest
  bool names_transport = false;
  bool names_size = false;
};

enum class Action : std::uint8_t {
  run,
  dry_run,
  help,
  version,
  list,
  show,
  compare,
  report,
  man_page,
  completion
};
enum class Format : std::uint8_t { table, csv, json, markdown, ucx };

struct BatchSource {
  std::string name;
  bool is_suite = false;
};

// What the options that apply to the whole run say.
struct RunOptions {
  Action action = Action::run;
  bool pair = false;
  bool loopback = false;
  std::optional<std::string> host;
  std::optional<std::string> bind;
  std::optional<std::uint16_t> port;
  std::vector<unsigned> cpus;
  std::vector<BatchSource> batches;
  std::optional<Format> format;
  std::optional<std::string> save;
  std::vector<std::string> files;  // the saved results that --show, --compare or --report reads
  std::string report;
  double tolerance = 0.05;
  std::optional<std::string> trace;
  std::uint32_t rounds = 1;
  bool strict = false;
  bool ipv6 = false;
  // ucx_perftest's layouts
  bool final_only = false;
  bool as_csv = false;
  bool groups_digits = false;
  bool extra_info = false;

  Format chosen_format() const {
    return format.value_or(final_only || as_csv || groups_digits ? Format::ucx : Format::table);
  }
};

enum class Topic : std::uint8_t {
  test,
  launch,
  size,
  length,
  senders,
  ping_pong,
  ucp,
  uct,
  verdicts,
  output,
  hidden,   // parsed, but not shown
  internal  // only set by the program
};

// A setter throws UsageError with what is wrong with the value; its caller names the option.
using RowSetter = void (*)(SpecBuilder& builder, std::string_view value);
using RunSetter = void (*)(RunOptions& run, std::string_view value);

// The rows on which an option has an effect. It is left out of the others, so that no result names
// a setting that did not apply.
struct Scope {
  bool (*includes)(const SpecBuilder& builder) = nullptr;  // null: all
  std::string_view description{};
};

struct Option {
  char letter;  // 0 if it has none
  std::string_view name;
  std::string_view value;  // its placeholder in the help; empty for a switch
  Topic topic;
  std::string_view help;
  std::variant<RowSetter, RunSetter> setter;
  std::string_view rival{};  // an option that this one replaces
  Scope scope{};

  bool is_per_row() const { return std::holds_alternative<RowSetter>(setter); }
};

std::span<const Option> option_table();

// By its long name; null if there is none.
const Option* find_option(std::string_view name);

// One option as it was given.
struct Setting {
  const Option* option;
  std::string value;
  bool by_letter = false;

  // Such as "-s 4k" or "--fence".
  std::string spelling() const;

  // Both throw UsageError, naming the option.
  void apply(SpecBuilder& builder) const;
  void apply(RunOptions& run) const;
};

using Settings = std::vector<Setting>;

// Whether the option of that long name is among them.
bool includes(const Settings& settings, std::string_view name);

}  // namespace perftest::cli
