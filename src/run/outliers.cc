#include "run/outliers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "run/attempt.h"

namespace perftest::run {
namespace {

// One direction of one pair.
struct Way {
  Result* result;
  int from;
  int to;
  double speed;  // then as a part of the typical one
  bool slow = false;
  bool explained = false;  // by a slow rank
};

// A slow rank among four slows half of all links, so the faster half says what is typical, and how
// much scatter is.
void find_slow(std::vector<Way>& ways, bool same_host) {
  std::vector<double> speeds(ways.size());
  std::ranges::transform(ways, speeds.begin(), &Way::speed);
  std::ranges::sort(speeds);
  const auto quantile = [&](double fraction) {
    return speeds[static_cast<std::size_t>(
        std::lround(fraction * static_cast<double>(speeds.size() - 1)))];
  };
  const double typical = quantile(0.7);
  const double deviation = std::log(quantile(0.9) / quantile(0.6));  // of a normal, about one sigma
  // Inside a host, sockets and caches make honest differences. Between hosts, the tiers of a fabric
  // look like scatter, and must not hide a link that is far below both.
  const double bound = same_host
                           ? std::min(0.6, std::exp(-6 * deviation))
                           : std::clamp(std::exp(-6 * deviation), quantile(0.5) / typical / 2, 0.8);
  for (Way& way : ways) {
    way.speed /= typical;
    const double margin = way.result->figures.value().margin.value_or(0);
    way.slow = way.speed * std::exp(std::min(margin, 0.7)) < bound;
    if (way.slow) way.result->notes.insert(Note::outlier);
  }
}

double mean_speed(const std::vector<Way*>& ways) {
  double sum = 0;
  for (const Way* way : ways) sum += way->speed;
  return sum / static_cast<double>(ways.size());
}

class Judge {
 public:
  Judge(Outcome& outcome, const std::vector<HostInfo>& hosts, std::string_view kind)
      : outcome_(outcome), hosts_(hosts), kind_(kind) {}

  void name_ranks(std::vector<Way>& ways) {
    std::map<int, std::array<std::vector<Way*>, 2>> by_rank;  // outgoing, incoming
    for (Way& way : ways) {
      by_rank[way.from][0].push_back(&way);
      by_rank[way.to][1].push_back(&way);
    }
    const auto all_slow = [](const std::vector<Way*>& some) {
      return some.size() > 1 && std::ranges::all_of(some, &Way::slow);
    };
    for (const auto& [rank, both] : by_rank) {
      const bool outgoing = all_slow(both[0]);
      const bool incoming = all_slow(both[1]);
      if (!outgoing && !incoming) continue;
      std::vector<Way*> slow = both[outgoing ? 0 : 1];
      if (outgoing && incoming) slow.insert(slow.end(), both[1].begin(), both[1].end());
      for (const std::vector<Way*>& some : both) {
        for (Way* way : some) way->explained = true;
      }
      add(true, {rank}, mean_speed(slow),
          fmt::format("slow rank: {}, on all its links{}", name(rank),
                      outgoing == incoming ? ""
                      : outgoing           ? " as initiator"
                                           : " as target"));
    }
  }

  void name_links(std::vector<Way>& ways) {
    std::map<std::pair<int, int>, std::vector<Way*>> by_pair;
    for (Way& way : ways) {
      if (way.slow && !way.explained) by_pair[std::minmax(way.from, way.to)].push_back(&way);
    }
    for (const auto& [pair, slow] : by_pair) {
      const auto [from, to] = slow.size() > 1 ? pair : std::pair(slow[0]->from, slow[0]->to);
      add(false, {from, to}, mean_speed(slow),
          slow.size() > 1 ? fmt::format("slow link: between {} and {}", name(from), name(to))
                          : fmt::format("slow link: from {} to {}", name(from), name(to)));
    }
  }

 private:
  std::string name(int rank) const {
    return describe_rank(hosts_.at(static_cast<std::size_t>(rank)));
  }

  void add(bool is_rank, std::vector<int> ranks, double ratio, const std::string& subject) {
    const Spec& spec = outcome_.results.front().spec;
    outcome_.verdicts.push_back(
        {spec.name, spec.size_bytes, is_rank, std::move(ranks), ratio,
         fmt::format("{}, at {:.2g} of the typical speed {}", subject, ratio, kind_)});
  }

  Outcome& outcome_;
  const std::vector<HostInfo>& hosts_;
  std::string_view kind_;
};

}  // namespace

void judge_pairs(Outcome& outcome, const std::vector<HostInfo>& hosts) {
  constexpr std::size_t kFewestWays = 4;
  for (const bool same_host : {false, true}) {
    std::vector<Way> ways;
    for (Result& result : outcome.results) {
      if (!result.figures || result.ranks.size() != 2) continue;
      const HostInfo& from = hosts.at(static_cast<std::size_t>(result.ranks[0]));
      const HostInfo& to = hosts.at(static_cast<std::size_t>(result.ranks[1]));
      if ((from.machine_id == to.machine_id && from.name == to.name) != same_host) continue;
      const double headline = headline_of(result);
      ways.push_back({&result, from.rank, to.rank,
                      metric_of(result.spec) == Metric::latency ? 1 / headline : headline});
    }
    if (ways.size() < kFewestWays) continue;
    find_slow(ways, same_host);
    Judge judge(outcome, hosts, same_host ? "inside a host" : "between hosts");
    judge.name_ranks(ways);
    judge.name_links(ways);
  }
}

}  // namespace perftest::run
