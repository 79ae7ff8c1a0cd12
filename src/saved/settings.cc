#include "saved/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "core/units.h"

namespace perftest::saved {
namespace {

struct Wording {
  std::string_view key;
  std::string_view before;
  std::string_view after{};
  std::string_view usual{};  // a value that goes without saying
};

constexpr auto kWordings = std::to_array<Wording>({
    {"type", ""},
    {"backend", "on "},
    {"memory", "", " memory"},
    {"level", "", " level"},
    {"senders", "", " senders"},
    {"split", "split"},
    {"elements", "-s "},
    {"outstanding", "-O ", "", "1"},
    {"fc_window", "-F ", "", "1"},
    {"channels", "", " channels", "1"},
    {"channel_policy", "-Y ", "", "per-thread"},
    {"working_set", "over "},
    {"disable_p2p", "no p2p"},
    {"fence", "fence"},
    {"quiet_each", "quiet"},
    {"wait_until", "wait until"},
    {"global", "global"},
    {"bidir", "both ways"},
    {"multi_pair", "multi-pair"},
    {"all_pairs", "all pairs"},
    {"verified", "verify ", "", "last"},
    {"ranks", "", "", "2 ranks"},
});

bool holds(const Settings& settings, std::string_view key, std::string_view value) {
  const auto found = settings.find(key);
  return found != settings.end() && found->second == value;
}

}  // namespace

void normalise_settings(Settings& settings, const std::vector<std::uint64_t>& ranks) {
  for (const auto& [key, usual] :
       {std::pair{"backend", "cpu"}, {"memory", "host"}, {"level", "thread"}, {"senders", "1"}}) {
    if (holds(settings, key, usual)) settings.erase(key);
  }
  // Only --verify all does anything inside the timed region.
  if (holds(settings, "verified", "off")) settings["verified"] = "last";
  // A row drops it once it starts on lsa, where it has no effect.
  if (holds(settings, "transport", "lsa")) settings.erase("disable_p2p");
  if (settings.contains("self_sized")) {
    settings.erase("size");
    settings.erase("senders");
  }
  if (settings.contains("all_pairs") && ranks.size() == 2) {
    settings["ranks"] = fmt::format("rank {} to {}", ranks[0], ranks[1]);
  } else if (!ranks.empty()) {
    settings["ranks"] = fmt::format("{} rank{}", ranks.size(), ranks.size() > 1 ? "s" : "");
  }
}

std::string spell_settings(const Settings& settings) {
  std::vector<std::string> words;
  for (const Wording& wording : kWordings) {
    const auto found = settings.find(wording.key);
    if (found == settings.end() || (!wording.usual.empty() && found->second == wording.usual)) {
      continue;
    }
    words.push_back(fmt::format("{}{}{}", wording.before, found->second, wording.after));
  }
  for (const auto& [key, value] : settings) {
    if (key.starts_with(kOptionPrefix)) {
      words.push_back(join_present({key.substr(kOptionPrefix.size()), value}, "="));
    }
  }
  return join(words, ", ");
}

std::string spell_variant(const std::string& name, const Settings& settings) {
  return join_present({holds(settings, "test", name) ? "" : name, spell_settings(settings)}, ": ");
}

std::string spell_size(const Row& row) {
  const bool has_none = !row.size_bytes || (row.size_bytes == 0 && row.test == "fma_chains");
  return has_none ? "" : format_size(*row.size_bytes);
}

std::string spell_ranges(std::vector<std::uint64_t> numbers) {
  std::sort(numbers.begin(), numbers.end());
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] - numbers[last] <= 1) ++last;
    ranges.push_back(numbers[first] == numbers[last]
                         ? std::to_string(numbers[first])
                         : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return join(ranges, ",");
}

std::string join_present(std::vector<std::string> pieces, std::string_view separator) {
  std::erase(pieces, "");
  return join(pieces, separator);
}

}  // namespace perftest::saved
