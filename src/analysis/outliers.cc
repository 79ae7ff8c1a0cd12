#include "analysis/outliers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/metric.h"

namespace perftest::analysis {
namespace {

constexpr std::size_t kFewestLinksToJudge = 4;

// The result from one rank to another.
struct DirectedLink {
  std::size_t place;  // among the row's results
  int from;
  int to;
  double speed;   // as measured, until mark_slow() makes it a fraction of the typical speed
  double margin;  // the logarithm of the factor by which the true speed may be higher
  bool is_slow = false;
  bool is_of_slow_rank = false;
};

using LinkList = std::vector<DirectedLink*>;

std::vector<DirectedLink> measured_links(std::span<const Record> pairs,
                                         std::span<const HostInfo> hosts, bool same_host) {
  std::vector<DirectedLink> links;
  for (std::size_t place = 0; place < pairs.size(); ++place) {
    const Record& pair = pairs[place];
    const std::optional<Headline> headline = headline_of(pair);
    if (!headline || pair.ranks.size() != 2) continue;
    const auto from = static_cast<std::size_t>(pair.ranks[0]);
    const auto to = static_cast<std::size_t>(pair.ranks[1]);
    if (std::max(from, to) >= hosts.size()) continue;
    const bool is_inside_host =
        hosts[from].machine_id == hosts[to].machine_id && hosts[from].name == hosts[to].name;
    if (is_inside_host != same_host) continue;
    const double value = headline->value;
    const double high = headline->interval ? std::max(headline->interval->high, value) : value;
    links.push_back({place, pair.ranks[0], pair.ranks[1],
                     headline->metric == Metric::latency ? 1 / value : value,
                     std::log(high / value)});
  }
  return links;
}

// One slow rank among four slows half of all links. So the typical speed and the scatter are both
// taken from the faster half.
void mark_slow(std::vector<DirectedLink>& links, bool same_host) {
  std::vector<double> speeds(links.size());
  std::ranges::transform(links, speeds.begin(), &DirectedLink::speed);
  std::ranges::sort(speeds);
  const auto quantile = [&](double fraction) {
    return speeds[static_cast<std::size_t>(
        std::lround(fraction * static_cast<double>(speeds.size() - 1)))];
  };
  const double typical = quantile(0.7);
  // In a normal distribution these two quantiles are about one standard deviation apart.
  const double deviation = std::log(quantile(0.9) / quantile(0.6));
  // Inside a host, sockets and caches make healthy pairs differ. Between hosts, the tiers of a
  // fabric look like scatter, which must not hide a link that is far below both tiers.
  const double bound = same_host
                           ? std::min(0.6, std::exp(-6 * deviation))
                           : std::clamp(std::exp(-6 * deviation), quantile(0.5) / typical / 2, 0.8);
  for (DirectedLink& link : links) {
    link.speed /= typical;
    link.is_slow = link.speed * std::exp(std::min(link.margin, 0.7)) < bound;
  }
}

// Puts the slow links into words: as a slow rank where all of a rank's links are slow.
class VerdictWriter {
 public:
  VerdictWriter(const Record& row, std::span<const HostInfo> hosts, std::string_view scope,
                std::vector<Verdict>& verdicts)
      : row_(row), hosts_(hosts), scope_(scope), verdicts_(verdicts) {}

  void add_slow_ranks(std::vector<DirectedLink>& links) {
    struct LinksOfRank {
      LinkList outgoing;
      LinkList incoming;
    };
    std::map<int, LinksOfRank> by_rank;
    for (DirectedLink& link : links) {
      by_rank[link.from].outgoing.push_back(&link);
      by_rank[link.to].incoming.push_back(&link);
    }
    const auto all_slow = [](const LinkList& some) {
      return some.size() > 1 && std::ranges::all_of(some, &DirectedLink::is_slow);
    };
    for (const auto& [rank, own] : by_rank) {
      const bool as_initiator = all_slow(own.outgoing);
      const bool as_target = all_slow(own.incoming);
      if (!as_initiator && !as_target) continue;
      LinkList slow = as_initiator ? own.outgoing : LinkList();
      if (as_target) slow.insert(slow.end(), own.incoming.begin(), own.incoming.end());
      for (DirectedLink* link : own.outgoing) link->is_of_slow_rank = true;
      for (DirectedLink* link : own.incoming) link->is_of_slow_rank = true;
      const char* role = as_initiator == as_target ? ""
                         : as_initiator            ? " as initiator"
                                                   : " as target";
      add(true, {rank}, slow, fmt::format("slow rank: {}, on all its links{}", name(rank), role));
    }
  }

  void add_slow_links(std::vector<DirectedLink>& links) {
    std::map<std::pair<int, int>, LinkList> by_pair;
    for (DirectedLink& link : links) {
      if (link.is_slow && !link.is_of_slow_rank) {
        by_pair[std::minmax(link.from, link.to)].push_back(&link);
      }
    }
    for (const auto& [pair, slow] : by_pair) {
      const auto [from, to] = slow.size() > 1 ? pair : std::pair(slow[0]->from, slow[0]->to);
      add(false, {from, to}, slow,
          slow.size() > 1 ? fmt::format("slow link: between {} and {}", name(from), name(to))
                          : fmt::format("slow link: from {} to {}", name(from), name(to)));
    }
  }

 private:
  std::string name(int rank) const {
    return fmt::format("rank {} on {}", rank, hosts_[static_cast<std::size_t>(rank)].name);
  }

  void add(bool is_rank, std::vector<int> ranks, const LinkList& slow, const std::string& subject) {
    double sum = 0;
    for (const DirectedLink* link : slow) sum += link->speed;
    const double ratio = sum / static_cast<double>(slow.size());
    verdicts_.push_back(
        {row_.name, row_.size.value_or(0), is_rank, std::move(ranks), ratio,
         fmt::format("{}, at {:.2g} of the typical speed {}", subject, ratio, scope_)});
  }

  const Record& row_;
  std::span<const HostInfo> hosts_;
  std::string_view scope_;
  std::vector<Verdict>& verdicts_;
};

}  // namespace

Outliers find_outliers(std::span<const Record> pairs, std::span<const HostInfo> hosts) {
  Outliers outliers;
  for (const bool same_host : {false, true}) {
    std::vector<DirectedLink> links = measured_links(pairs, hosts, same_host);
    if (links.size() < kFewestLinksToJudge) continue;
    mark_slow(links, same_host);
    for (const DirectedLink& link : links) {
      if (link.is_slow) outliers.slow.push_back(link.place);
    }
    VerdictWriter writer(pairs.front(), hosts, same_host ? "inside a host" : "between hosts",
                         outliers.verdicts);
    writer.add_slow_ranks(links);
    writer.add_slow_links(links);
  }
  return outliers;
}

}  // namespace perftest::analysis
