#include "cli/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "cli/batch.h"
#include "cli/finish.h"
#include "cli/suites.h"
#include "cli/text_file.h"
#include "core/errors.h"
#include "core/text.h"

namespace perftest::cli {
namespace {

constexpr std::size_t kMaxRows = 1'000'000;
constexpr std::size_t kMaxWarnings = 5;

using Layer = std::vector<BatchLine>;

void require_room(std::size_t rows) {
  if (rows > kMaxRows) throw UsageError(fmt::format("-b: a run has at most {} rows", kMaxRows));
}

// The command line is the first layer, of one line.
std::vector<Layer> read_layers(const CommandLine& line, const Inventory& inventory) {
  std::vector<Layer> layers{{BatchLine{"", "", line.row}}};
  Parser parser;
  std::size_t combinations = 1;
  for (const BatchSource& source : line.run.batches) {
    const std::string text =
        source.is_suite ? std::string(suite_text(source.name)) : read_text_file(source.name);
    layers.push_back(
        parse_batch(text, (source.is_suite ? "suite " : "") + source.name, parser, inventory));
    combinations *= layers.back().size();
    require_room(combinations);
  }
  return layers;
}

bool overrides(const Setting* later, const Setting* earlier) {
  return later->option == earlier->option || later->option->rival == earlier->option->name;
}

class Planner {
 public:
  Planner(const Inventory& inventory, Plan& plan) : inventory_(inventory), plan_(plan) {}

  // `chosen` has one line of each layer.
  void add_rows(const std::vector<const BatchLine*>& chosen) {
    std::vector<std::string> labels;
    std::vector<std::string> places;
    std::vector<const Setting*> settings;
    for (const BatchLine* line : chosen) {
      if (!line->label.empty()) labels.push_back(line->label);
      if (!line->place.empty()) places.push_back(line->place);
      for (const Setting& setting : line->settings) {
        std::erase_if(settings, [&](const Setting* old) { return overrides(&setting, old); });
        settings.push_back(&setting);
      }
    }
    try {
      add_sizes(join(labels, "/"), settings);
    } catch (const UsageError& error) {
      if (places.empty()) throw;
      throw UsageError(fmt::format("{}: {}", join(places, " with "), error.what()));
    }
  }

  void warn_of_idle_settings(const BatchLine& line) {
    for (const Setting& setting : line.settings) {
      if (effective_.contains(&setting) || plan_.warnings.size() == kMaxWarnings) continue;
      const std::string why = misapplied_.contains(&setting)
                                  ? fmt::format("it is for {}", setting.option->scope.description)
                                  : "later options override it in every row";
      plan_.warnings.push_back(fmt::format("{}{} has no effect: {}",
                                           line.place.empty() ? "" : line.place + ": ",
                                           setting.spelling(), why));
    }
  }

 private:
  void add_sizes(const std::string& name, const std::vector<const Setting*>& settings) {
    Draft draft{inventory_};
    draft.spec.name = name;
    Recipe recipe{name, {}};
    for (const Setting* setting : settings) {
      setting->apply(draft);
      recipe.options.emplace_back(setting->option->name, setting->value);
    }
    require_room(plan_.rows.size() + std::max<std::size_t>(draft.sweep.size(), 1));
    if (draft.sweep.empty()) plan_.rows.push_back({finish(draft), recipe});
    for (const std::uint64_t size : draft.sweep) {
      draft.spec.pieces = {size};
      plan_.rows.push_back({finish(draft), recipe});
      plan_.rows.back().recipe.options.emplace_back("size", std::to_string(size));
    }
    for (const Setting* setting : settings) {
      const Scope& scope = setting->option->scope;
      const bool applies = scope.includes == nullptr || scope.includes(draft.spec);
      (applies ? effective_ : misapplied_).insert(setting);
    }
  }

  const Inventory& inventory_;
  Plan& plan_;
  std::unordered_set<const Setting*> effective_;
  std::unordered_set<const Setting*> misapplied_;
};

// Steps to the next combination, the last layer fastest. False after the last one.
bool advance(std::vector<const BatchLine*>& chosen, const std::vector<Layer>& layers) {
  for (std::size_t layer = layers.size(); layer-- > 0;) {
    if (chosen[layer] != &layers[layer].back()) {
      ++chosen[layer];
      return true;
    }
    chosen[layer] = layers[layer].data();
  }
  return false;
}

}  // namespace

Plan make_plan(const CommandLine& line, const Inventory& inventory) {
  const std::vector<Layer> layers = read_layers(line, inventory);
  Plan plan;
  plan.is_batch = !line.run.batches.empty();
  Planner planner(inventory, plan);

  std::vector<const BatchLine*> chosen(layers.size());
  std::transform(layers.begin(), layers.end(), chosen.begin(),
                 [](const Layer& layer) { return layer.data(); });
  do {
    planner.add_rows(chosen);
  } while (advance(chosen, layers));

  for (const Layer& layer : layers) {
    for (const BatchLine& each : layer) planner.warn_of_idle_settings(each);
  }
  return plan;
}

}  // namespace perftest::cli
