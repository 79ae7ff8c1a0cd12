// The option table, which serves the command line, batch files, a peer's rows and the help.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/criteria.h"
#include "core/imitation.h"
#include "core/inventory.h"
#include "core/option.h"
#include "core/spec.h"

namespace perftest::cli {

enum class Action : std::uint8_t {
  run,
  dry_run,
  help,
  version,
  list,
  show,
  compare,
  ab,
  report,
  man_page,
  completion
};

struct BatchSource {
  std::string name;
  bool is_suite = false;
};

// The values of the options that apply to the whole run.
struct RunOptions {
  Action action = Action::run;
  std::optional<std::uint32_t> local_ranks;  // to start on this host: --ranks, or 2 for --pair
  bool loopback = false;
  bool ignores_launcher = false;
  std::optional<std::string> host;
  std::optional<std::string> bind;
  std::optional<std::uint16_t> port;
  bool keeps_serving = false;
  std::optional<std::chrono::nanoseconds> wait;
  std::optional<std::string> token_file;
  std::uint64_t client_memory_bytes = 4 * kGiB;
  std::chrono::nanoseconds client_time = std::chrono::hours(1);
  std::vector<unsigned> cpus;
  std::vector<BatchSource> batches;
  std::optional<std::string> format;  // one of the Inventory's
  std::optional<std::string> save;
  std::vector<std::string> files;  // the saved results that --show, --compare or --report reads
  std::string report;
  std::vector<std::string> commands;  // the two of --ab
  bool accepts = false;
  std::optional<double> expected_bytes_per_s;
  // --accept has defaults of its own for these two.
  std::chrono::nanoseconds budget = std::chrono::seconds(60);
  Criteria criteria;
  bool requires_verdict = false;
  std::optional<std::string> trace;
  std::uint32_t rounds = 1;
  bool strict = false;
  bool ipv6 = false;
  std::string help;                    // what Action::help prints
  std::optional<Imitation> imitation;  // under --as
  // ucx_perftest's layouts
  bool final_only = false;
  bool as_csv = false;
  bool groups_digits = false;
  bool extra_info = false;

  // Unless a server is named, these options make this process one.
  bool asks_to_serve() const { return port || bind || keeps_serving || wait || token_file; }

  std::string chosen_format() const {
    if (imitation) return format.value_or(imitation->layout);
    return format.value_or(final_only || as_csv || groups_digits ? "ucx" : "table");
  }
};

// Every option: the shared ones, with those of the tests and transports among them by topic.
std::vector<const Option*> option_table(const Inventory& inventory);

// Both find an option by its long name, and return null if there is none.
const Option* find_shared_option(std::string_view name);
const Option* find_option(std::string_view name, const Inventory& inventory);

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

// Whether the option of that long name is among the settings.
bool includes(const Settings& settings, std::string_view name);

}  // namespace perftest::cli
