#include "cli/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <unordered_set>
#include <utility>

#include "cli/batch.h"
#include "cli/finish.h"
#include "cli/habits.h"
#include "cli/load_row.h"
#include "cli/suites.h"
#include "cli/text_file.h"
#include "core/errors.h"
#include "core/text.h"

namespace perftest::cli {
namespace {

constexpr std::size_t kMaxWarnings = 5;

using Layer = std::vector<BatchLine>;

void require_room(std::size_t rows, std::string_view option = "-b") {
  if (rows > kMaxRows) {
    throw UsageError(fmt::format("{}: a run has at most {} rows", option, kMaxRows));
  }
}

// A layer is a batch file, or the command line, which has one line. The first layer is the rows of
// --as, or else one empty line.
std::vector<Layer> read_layers(const CommandLine& line, const Inventory& inventory) {
  std::vector<Layer> layers{{}, {BatchLine{"", "", line.row}}};
  for (const Settings& settings : line.tool_rows) layers.front().push_back({"", "", settings});
  if (line.tool_rows.empty()) layers.front().emplace_back();
  Parser parser(inventory);
  std::size_t combinations = 1;
  for (const BatchSource& source : line.run.batches) {
    std::error_code ignored;
    if (!source.is_suite && !std::filesystem::exists(source.name, ignored) && !ignored) {
      throw Incomplete(fmt::format("-b {}: No such file or directory", source.name));
    }
    const std::string text =
        source.is_suite ? std::string(suite_text(source.name)) : read_text_file(source.name);
    layers.push_back(
        parse_batch(text, (source.is_suite ? "suite " : "") + source.name, parser, inventory));
    combinations *= layers.back().size();
    require_room(combinations);
  }
  for (const Variation& variation : line.variations) {
    combinations *= variation.values.size();
    require_room(combinations, "--vary");
  }
  return layers;
}

bool overrides(const Setting* later, const Setting* earlier) {
  return later->option == earlier->option || later->option->rival == earlier->option->name;
}

void override_with(const Setting& later, std::vector<const Setting*>& settings) {
  std::erase_if(settings, [&](const Setting* old) { return overrides(&later, old); });
  settings.push_back(&later);
}

// Steps to the next combination of one entry from each list, the last list fastest. False after the
// last combination.
template <class Entry>
bool advance(std::vector<const Entry*>& chosen, const std::vector<std::vector<Entry>>& lists) {
  for (std::size_t list = lists.size(); list-- > 0;) {
    if (chosen[list] != &lists[list].back()) {
      ++chosen[list];
      return true;
    }
    chosen[list] = lists[list].data();
  }
  return false;
}

template <class Entry, class Action>
void for_each_combination(const std::vector<std::vector<Entry>>& lists, const Action& action) {
  std::vector<const Entry*> chosen(lists.size());
  std::ranges::transform(lists, chosen.begin(), [](const auto& list) { return list.data(); });
  do {
    action(chosen);
  } while (advance(chosen, lists));
}

// One value of a --vary.
struct VariedValue {
  const Variation* variation;
  const std::string* text;
  std::optional<Setting> setting;
};

class Planner {
 public:
  Planner(const CommandLine& line, const Inventory& inventory, Plan& plan)
      : inventory_(inventory), plan_(plan), is_product_(line.run.batches.size() > 1) {
    for (const Variation& variation : line.variations) {
      std::vector<VariedValue>& values = varied_values_.emplace_back();
      for (const std::string& text : variation.values) {
        values.push_back({&variation, &text, variation.setting_for(text)});
      }
    }
  }

  // `chosen` has one line of each layer. The rows that differ only by --vary follow each other.
  void add_rows(const std::vector<const BatchLine*>& chosen) {
    std::vector<std::string> labels;
    std::vector<const Setting*> settings;
    for (const BatchLine* line : chosen) {
      if (!line->place.empty()) labels.push_back(line->label);
      for (const Setting& setting : line->settings) override_with(setting, settings);
    }
    const auto first_row = static_cast<std::ptrdiff_t>(plan_.rows.size());
    try {
      for_each_combination(varied_values_, [&](const std::vector<const VariedValue*>& values) {
        add_sizes(labels, settings, values);
      });
    } catch (const Incomplete& error) {
      throw Incomplete(locate(chosen) + error.what());
    } catch (const UsageError& error) {
      throw UsageError(locate(chosen) + error.what());
    }
    std::stable_sort(plan_.rows.begin() + first_row, plan_.rows.end(),
                     [](const Row& one, const Row& other) {
                       return one.spec.varied_group < other.spec.varied_group;
                     });
    first_group_ = plan_.rows.back().spec.varied_group + 1;
  }

  void require_effect(const Variation& variation) const {
    if (effective_variations_.contains(&variation)) return;
    throw UsageError(
        fmt::format("--vary {} has no effect: {}", variation.name,
                    variation.option != nullptr
                        ? fmt::format("it is for {}", variation.option->scope.description)
                        : "no row has a transport that reads it"));
  }

  void warn_of_settings(const BatchLine& line) {
    for (const Setting& setting : line.settings) {
      if (plan_.warnings.size() >= kMaxWarnings) return;
      const std::string place = line.place.empty() ? "" : line.place + ": ";
      if (effective_.contains(&setting)) {
        const std::string doubt = doubt_about(setting, summed_sizes_.contains(&setting));
        if (!doubt.empty()) plan_.warnings.push_back(place + doubt);
        continue;
      }
      const std::string why = misapplied_.contains(&setting)
                                  ? fmt::format("it is for {}", setting.option->scope.description)
                                  : "later options override it in every row";
      plan_.warnings.push_back(
          fmt::format("{}{} has no effect: {}", place, setting.spelling(), why));
    }
  }

 private:
  static std::string locate(const std::vector<const BatchLine*>& chosen) {
    std::vector<std::string> places;
    for (const BatchLine* line : chosen) {
      if (!line->place.empty()) places.push_back(line->place);
    }
    return places.empty() ? "" : join(places, " with ") + ": ";
  }

  // Any row accepts an option's neutral value, such as -O 1, so two values are tried.
  bool applies(const Variation& variation, const std::vector<const Setting*>& settings,
               const Spec& spec) const {
    if (variation.option == nullptr) return is_tuned_by(spec, variation.name, inventory_);
    if (variation.option->scope.includes == nullptr) return true;
    const auto tried_values =
        std::span(variation.values).first(std::min<std::size_t>(variation.values.size(), 2));
    return std::ranges::all_of(tried_values, [&](const std::string& value) {
      const std::optional<Setting> setting = variation.setting_for(value);
      if (!setting) return true;
      std::vector<const Setting*> tried = settings;
      override_with(*setting, tried);
      builder_of(tried, inventory_);
      return std::ranges::count(tried, &*setting) > 0;
    });
  }

  // Enters into the row's Spec the values that apply to it. False if the row is one too many: what
  // does not apply to a row makes no further rows of it.
  bool enter_values(const std::vector<const VariedValue*>& values,
                    const std::vector<const Setting*>& settings, Spec& spec) {
    for (const VariedValue* value : values) {
      const Variation& variation = *value->variation;
      if (!applies(variation, settings, spec)) {
        if (value->text != variation.values.data()) return false;
        continue;
      }
      effective_variations_.insert(&variation);
      spec.varied[variation.name] = *value->text;
      if (variation.option == nullptr) spec.variables[variation.name] = *value->text;
    }
    return true;
  }

  void add_sizes(std::vector<std::string> labels, std::vector<const Setting*> settings,
                 const std::vector<const VariedValue*>& values) {
    for (const VariedValue* value : values) {
      // A switch that is off also undoes the same switch of a batch line.
      std::erase_if(settings,
                    [&](const Setting* old) { return old->option == value->variation->option; });
      if (value->setting) override_with(*value->setting, settings);
    }
    const std::vector<const Setting*> given = settings;
    SpecBuilder builder = builder_of(settings, inventory_);
    if (!enter_values(values, given, builder.spec)) return;
    builder.spec.varied_group = first_group_;
    for (const Setting* setting : given) {
      (std::ranges::count(settings, setting) > 0 ? effective_ : misapplied_).insert(setting);
    }
    note_summed_sizes(builder.spec, settings);
    builder.spec.labels = labels;
    std::erase(labels, "");
    builder.spec.name = join(labels, "/");
    RowOptions options{builder.spec.name, {}};
    for (const Setting* setting : settings) {
      if (setting->option->name != "sizes")
        options.options.emplace_back(setting->option->name, setting->value);
    }
    // The option that implied the transport may not have applied, and so be missing here.
    if (builder.implies_transport)
      options.options.emplace_back("transport", builder.spec.transport);

    require_room(plan_.rows.size() + std::max<std::size_t>(builder.sweep.size(), 1));
    if (builder.sweep.empty()) return add_row(builder, std::move(options));
    plan_.has_sweep = true;
    options.options.emplace_back("size", "");
    for (const std::uint64_t size : builder.sweep) {
      builder.spec.pieces = {size};
      options.options.back().second = std::to_string(size);
      add_row(builder, options);
      ++builder.spec.varied_group;
    }
  }

  void note_summed_sizes(const Spec& spec, const std::vector<const Setting*>& settings) {
    if (spec.pieces.size() < 2 || keeps_elements_apart(spec)) return;
    for (const Setting* setting : settings) {
      if (setting->option->name == "size") summed_sizes_.insert(setting);
    }
  }

  // -O caps -F, so several values of --vary may come to one. Enters the value that the row runs
  // with.
  bool is_new_combination(Spec& spec) {
    const auto window = spec.varied.find("fc-window");
    if (window == spec.varied.end() || !spec.fc_window) return true;
    window->second = std::to_string(*spec.fc_window);
    return combinations_.emplace(spec.varied_group, spec.varied).second;
  }

  // Rows that have the same load share it.
  std::shared_ptr<const Row> load_of(const Spec& spec) {
    std::shared_ptr<const Row>& load = loads_[{spec.load_options, spec.timeout, spec.disable_p2p}];
    if (!load) {
      if (!load_parser_) load_parser_.emplace(inventory_);
      load = std::make_shared<Row>(make_load_row(spec, *load_parser_, inventory_, plan_.warnings));
    }
    return load;
  }

  void add_row(const SpecBuilder& builder, RowOptions options) {
    try {
      Spec spec = finish(builder);
      if (!spec.load_options.empty()) spec.load = load_of(spec);
      if (is_new_combination(spec)) plan_.rows.push_back({std::move(spec), std::move(options)});
    } catch (const Misfit& misfit) {
      if (!is_product_) throw;
      plan_.rows.push_back({misfit.spec, {}});
      plan_.rows.back().spec.refusal = misfit.what();
    }
  }

  const Inventory& inventory_;
  Plan& plan_;
  bool is_product_;
  std::vector<std::vector<VariedValue>> varied_values_;  // for each --vary
  std::uint64_t first_group_ = 0;                        // of the lines that are being added
  std::unordered_set<const Variation*> effective_variations_;
  std::set<std::pair<std::uint64_t, std::map<std::string, std::string>>> combinations_;
  std::optional<Parser> load_parser_;
  std::map<std::tuple<std::string, std::chrono::nanoseconds, bool>, std::shared_ptr<const Row>>
      loads_;
  std::unordered_set<const Setting*> effective_;
  std::unordered_set<const Setting*> misapplied_;
  std::unordered_set<const Setting*> summed_sizes_;  // whose elements only add up to one size
};

}  // namespace

Plan make_plan(const CommandLine& line, const Inventory& inventory) {
  const std::vector<Layer> layers = read_layers(line, inventory);
  Plan plan;
  plan.is_batch = !line.run.batches.empty();
  plan.warnings = line.warnings;
  Planner planner(line, inventory, plan);
  for_each_combination(layers, [&](const auto& chosen) { planner.add_rows(chosen); });
  for (const Variation& variation : line.variations) planner.require_effect(variation);

  const auto is_endless = [](const Row& row) { return row.spec.iterations == 0; };
  if (line.run.rounds > 1 && std::ranges::any_of(plan.rows, is_endless)) {
    throw UsageError("--repeat: a row with -n 0 never ends, so it has no second round");
  }
  if (std::ranges::any_of(plan.rows,
                          [&](const Row& row) { return row.spec.load && is_endless(row); })) {
    throw UsageError("--load: a row with -n 0 never ends its idle run; give --duration");
  }
  for (const Layer& layer : std::span(layers).subspan(1)) {
    for (const BatchLine& each : layer) planner.warn_of_settings(each);
    if (line.run.accepts) break;  // the user has not written the lines of its suite
  }
  return plan;
}

std::string warning_on_one_host(const Plan& plan, std::span<const HostInfo> hosts,
                                const Inventory& inventory) {
  std::map<std::string, std::string> variables;
  for (const HostInfo& host : hosts) {
    if (host.memory_domain_id != hosts.front().memory_domain_id) return {};
    variables.insert(host.environment.begin(), host.environment.end());
  }
  for (const Row& row : plan.rows) {
    Variables own = row.spec.variables;
    own.insert(variables.begin(), variables.end());
    for (const TransportInfo& transport : inventory.transports) {
      const bool applies = row.spec.transport == transport.name ||
                           (row.spec.transport == kAutoTransport && transport.is_default);
      if (!applies || !transport.absent.empty() || transport.warning_on_one_host == nullptr)
        continue;
      std::string warning = transport.warning_on_one_host(row.spec, own);
      if (!warning.empty()) return warning;
    }
  }
  return {};
}

}  // namespace perftest::cli
