// The report's heat maps: one for each row that ran with --all-pairs.
#include <fmt/format.h>

#include <algorithm>

#include "saved/charts.h"
#include "saved/heat_map.h"
#include "saved/sections.h"
#include "saved/settings.h"

namespace perftest::saved {
namespace {

// Keeps the page within about 10 MB.
constexpr std::size_t kMostCells = 12 * kMostCellsAcross * kMostCellsAcross;

// More than this do not fit into half of the page's width.
constexpr std::size_t kPairsOfANarrowMap = 90;

Settings settings_of_any_pair(Settings settings) {
  settings.erase("ranks");
  settings.erase("all_pairs");
  return settings;
}

// A pair that comes again starts another matrix. Transports may mix, since `auto` chooses by pair.
std::vector<std::vector<const Row*>> matrices_of(const Document& document) {
  using Kind = std::pair<std::string, Settings>;
  struct Tally {
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> repeats;
    std::vector<std::size_t> places;
  };
  std::map<Kind, Tally> kinds;
  std::vector<std::vector<const Row*>> matrices;
  for (const Row& row : document.rows) {
    if (!row.is_one_of_all_pairs()) continue;
    Settings settings = settings_of_any_pair(row.settings);
    for (const char* key :
         {"transport", "fc_window", "channels", "channel_policy", "verified", "disable_p2p"}) {
      settings.erase(key);
    }
    Tally& seen = kinds[{row.name, std::move(settings)}];
    const std::size_t repeat = seen.repeats[{row.ranks[0], row.ranks[1]}]++;
    if (repeat == seen.places.size()) {
      seen.places.push_back(matrices.size());
      matrices.emplace_back();
    }
    matrices[seen.places[repeat]].push_back(&row);
  }
  return matrices;
}

std::string caption_of(const std::vector<const Row*>& rows, const std::string& file) {
  const auto ok = std::find_if(rows.begin(), rows.end(), [](const Row* r) { return r->is_ok(); });
  const Row& sample = ok == rows.end() ? *rows.front() : **ok;
  std::vector<std::string> transports{sample.transport};
  for (const Row* row : rows) {
    if (row->is_ok() && std::count(transports.begin(), transports.end(), row->transport) == 0) {
      transports.push_back(row->transport);
    }
  }
  return join_present({file, join_present(transports, " and "), spell_size(sample),
                       spell_variant(sample.name, settings_of_any_pair(sample.settings))});
}

}  // namespace

std::string all_pairs_section(Documents documents) {
  std::string maps;
  std::size_t cells = 0;
  std::size_t left_out = 0;
  for (const Document& document : documents) {
    for (const std::vector<const Row*>& rows : matrices_of(document)) {
      cells += std::min(rows.size(), kMostCellsAcross * kMostCellsAcross);
      if (cells > kMostCells) {
        ++left_out;
        continue;
      }
      maps += frame(rows.front()->test, caption_of(rows, label_among(documents, document)),
                    draw_heat_map(rows, document.hosts), rows.size() > kPairsOfANarrowMap);
    }
  }
  if (maps.empty()) return {};
  return fmt::format(
      "<p>Darker is slower, on a logarithmic scale. An orange outline marks an outlier; a red pair "
      "failed, and a grey one did not run. Point at a cell for its hosts.</p>"
      "<div class='plots'>\n{}</div>{}",
      maps, left_out > 0 ? fmt::format("<p>Maps left out: {}.</p>", left_out) : "");
}

}  // namespace perftest::saved
