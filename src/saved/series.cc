#include "saved/series.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "saved/settings.h"

namespace perftest::saved {
namespace {

// Without the size and whatever may follow from it.
Settings settings_along_a_sweep(Settings settings) {
  settings.erase("size");
  if (settings.contains("split")) settings.erase("senders");
  if (const auto found = settings.find("verified");
      found != settings.end() && found->second == "all") {
    settings.erase("outstanding");
    settings.erase("fc_window");
  }
  return settings;
}

const Row& largest_of(const Series& series) { return *series.rows.rbegin()->second.row; }

// Each label comes in as the file's.
void label_series(Family& family) {
  Settings shared = largest_of(family.series.front()).settings;
  for (const Series& series : family.series) {
    const Settings& own = largest_of(series).settings;
    std::erase_if(shared, [&](const auto& entry) {
      const auto found = own.find(entry.first);
      return found == own.end() || found->second != entry.second;
    });
  }
  family.shared = spell_settings(shared);

  std::map<std::string, int> uses;
  for (Series& series : family.series) {
    const Row& row = largest_of(series);
    Settings own = row.settings;
    std::erase_if(own, [&](const auto& entry) { return shared.contains(entry.first); });
    series.label = join_present(
        {series.label, row.name == row.test ? "" : row.name, row.transport, spell_settings(own)});
    if (series.label.empty()) series.label = row.test;
    if (const int use = ++uses[series.label]; use > 1) series.label += fmt::format(" ({})", use);
  }
}

}  // namespace

std::vector<Family> families_of(Documents documents) {
  std::vector<Family> families;
  std::map<std::pair<std::string, Metric>, std::size_t> family_places;
  for (const Document& document : documents) {
    // A size that comes again starts another series.
    using Sweep = std::tuple<std::size_t, std::string, Settings>;
    std::map<std::pair<Sweep, std::uint64_t>, std::size_t> repeats;
    std::map<std::pair<Sweep, std::size_t>, std::size_t> series_places;
    for (const Row& row : document.rows) {
      const std::optional<Headline> headline = headline_of(row);
      if (!headline || row.is_one_of_all_pairs()) continue;
      const auto [family, is_new_family] =
          family_places.try_emplace({row.test, headline->metric}, families.size());
      if (is_new_family) families.push_back({row.test, headline->metric});
      std::vector<Series>& all = families[family->second].series;

      const Sweep sweep{family->second, row.name, settings_along_a_sweep(row.settings)};
      const std::uint64_t size = row.size_bytes.value_or(0);
      const auto [series, is_new_series] =
          series_places.try_emplace({sweep, repeats[{sweep, size}]++}, all.size());
      if (is_new_series) all.push_back({label_among(documents, document), {}});
      all[series->second].rows.emplace(size, Measured{&row, *headline});
    }
  }
  for (Family& family : families) label_series(family);
  return families;
}

}  // namespace perftest::saved
