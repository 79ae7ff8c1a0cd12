#include "saved/systems.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "saved/settings.h"

namespace perftest::saved {
namespace {

constexpr std::size_t kMostValuesOfATopic = 8;

// One value if all `ranks` share it, else each value with its ranks.
std::string summarise(const ByRank& values, std::size_t ranks) {
  std::map<std::string, std::vector<std::uint64_t>> holders;
  for (const auto& [rank, value] : values) holders[value].push_back(rank);
  std::vector<std::string> parts;
  for (const auto& [rank, value] : values) {
    if (holders.size() == 1 && values.size() >= ranks) return value.empty() ? "(empty)" : value;
    const std::vector<std::uint64_t>& group = holders[value];
    if (rank != group.front()) continue;
    if (parts.size() == kMostValuesOfATopic) {
      parts.push_back(fmt::format("and {} more", holders.size() - kMostValuesOfATopic));
      break;
    }
    parts.push_back(
        fmt::format("rank{} {}: {}", group.size() > 1 ? "s" : "", spell_ranges(group), value));
  }
  return join(parts, "; ");
}

ByRank values_not_in(ByRank values, const ByRank& others) {
  std::erase_if(values, [&](const auto& entry) {
    const auto other = others.find(entry.first);
    return other != others.end() && other->second == entry.second;
  });
  return values;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> describe_system(const Document& document) {
  const std::size_t ranks = document.hosts.size();
  std::vector<std::pair<std::string, std::string>> lines{
      {"started", document.started},
      {"perftest", document.version},
      {"launch", document.launch},
      {"host", summarise(document.hosts, ranks)}};
  for (const auto& [topic, values] : document.facts) {
    lines.emplace_back(topic, summarise(values, ranks));
  }
  std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
  return lines;
}

std::vector<Difference> system_differences(const Document& before, const Document& after) {
  std::vector<Difference> differences{{"perftest", before.version, after.version},
                                      {"launch", before.launch, after.launch}};
  std::erase_if(differences, [](const Difference& each) { return each.before == each.after; });
  const auto add = [&](const std::string& topic, const ByRank& was, const ByRank& is) {
    if (was == is) return;
    Difference difference{topic, summarise(values_not_in(was, is), before.hosts.size()),
                          summarise(values_not_in(is, was), after.hosts.size())};
    differences.push_back(std::move(difference));
  };
  add("host", before.hosts, after.hosts);

  std::map<std::string, std::pair<ByRank, ByRank>> topics;
  for (const auto& [topic, values] : before.facts) topics[topic].first = values;
  for (const auto& [topic, values] : after.facts) topics[topic].second = values;
  for (const auto& [topic, sides] : topics) add(topic, sides.first, sides.second);
  return differences;
}

}  // namespace perftest::saved
