#include "run/schedule.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <utility>

namespace perftest::run {

namespace {

control::Part make_part(int member, Role role, HostInfo host, const host::CpuSet& cpus,
                        int partner) {
  host.cpus = cpus.cpus;
  host.cores = cpus.cores;
  return {member, role, std::move(host), cpus, partner, {}};
}

Assignment make_assignment(std::vector<control::Part> parts, bool in_step) {
  control::GroupInfo group{.size = static_cast<int>(parts.size()),
                           .in_step = in_step,
                           .shares_memory = true,
                           .shares_network = true};
  for (control::Part& part : parts) {
    part.partner_host = parts[static_cast<std::size_t>(part.partner)].host;
    group.shares_memory &= part.host.memory_domain_id == parts.front().host.memory_domain_id;
    group.shares_network &= part.host.network_id == parts.front().host.network_id;
    group.user_picks_path |= part.host.picks_path();
    group.ranks.push_back(part.host.rank);
  }
  const auto is_numbered_by_rank = [](const control::Part& part) {
    return part.member == part.host.rank;
  };
  if (in_step && std::ranges::all_of(parts, is_numbered_by_rank)) group.ranks.clear();
  return {std::move(group), std::move(parts)};
}

}  // namespace

std::vector<PairSet> ring(int ranks) {
  std::vector<PairSet> sets(ranks % 2 == 0 ? 2 : 3);
  for (int rank = 0; rank < ranks; ++rank) {
    const bool closes_odd_ring = ranks % 2 == 1 && rank == ranks - 1;
    sets[closes_odd_ring ? 2 : static_cast<std::size_t>(rank % 2)].push_back(
        {rank, (rank + 1) % ranks});
  }
  return sets;
}

int meeting_count(int ranks) { return ranks % 2 == 0 ? ranks - 1 : ranks; }

// Among an odd number of ranks, those meet whose sum is the set's number, modulo their count. The
// one that this leaves over meets the last rank, if that makes their count even.
PairSet meetings(int ranks, int number) {
  const int odd = meeting_count(ranks);
  PairSet pairs;
  for (int rank = 0; rank < odd; ++rank) {
    const int other = (number - rank + odd) % odd;
    if (rank < other) pairs.push_back({rank, other});
    if (rank == other && odd < ranks) pairs.push_back({rank, odd});
  }
  return pairs;
}

std::vector<PairSet> take_turns_at_cards(const PairSet& pairs, const Cluster& cluster) {
  // With more, the turns would take hours, and such a job is not about its cards.
  constexpr std::size_t kMostRanksThatTakeTurns = 8;
  std::map<int, std::size_t> hosts;  // by rank
  for (std::size_t host = 0; host < cluster.hosts.size(); ++host) {
    if (cluster.hosts[host].ranks.size() > kMostRanksThatTakeTurns) return {pairs};
    for (const int rank : cluster.hosts[host].ranks) hosts[rank] = host;
  }
  std::vector<PairSet> turns(1);
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> users;  // by turn and host
  for (const Pair& pair : pairs) {
    const std::size_t from = hosts.at(pair.initiator);
    const std::size_t to = hosts.at(pair.target);
    std::size_t turn = 0;
    if (from != to) {
      while (std::max(users[{turn, from}], users[{turn, to}]) == cluster.rails.size()) ++turn;
      ++users[{turn, from}];
      ++users[{turn, to}];
    }
    turns.resize(std::max(turns.size(), turn + 1));
    turns[turn].push_back(pair);
  }
  return turns;
}

Assignment assign_all(const std::vector<HostInfo>& hosts, const host::NetworkChoice& network) {
  const bool shares_memory = std::ranges::all_of(hosts, [&](const HostInfo& each) {
    return each.memory_domain_id == hosts.front().memory_domain_id;
  });
  std::vector<std::vector<unsigned>> preferred;
  std::vector<const HostInfo*> working;
  working.reserve(hosts.size());
  for (const HostInfo& host : hosts) {
    working.push_back(&host);
    preferred.push_back(host::Locality(host, network, shares_memory).preferred_cpus());
  }
  std::vector<control::Part> parts;
  for (const host::CpuSet& cpus : host::divide_cpus(working, preferred)) {
    const std::size_t rank = parts.size();
    parts.push_back(make_part(static_cast<int>(rank), rank == 0 ? Role::initiator : Role::target,
                              hosts[rank], cpus, 0));
  }
  return make_assignment(std::move(parts), /*in_step=*/true);
}

std::vector<Assignment> assign_pairs(const std::vector<HostInfo>& hosts, const PairSet& pairs,
                                     const host::NetworkChoice& network) {
  std::vector<const HostInfo*> working;
  for (const Pair& pair : pairs) {
    working.push_back(&hosts.at(static_cast<std::size_t>(pair.initiator)));
    working.push_back(&hosts.at(static_cast<std::size_t>(pair.target)));
  }
  std::vector<std::vector<unsigned>> preferred;
  for (std::size_t i = 0; i < working.size(); ++i) {
    const bool shares_memory = working[i]->memory_domain_id == working[i ^ 1U]->memory_domain_id;
    preferred.push_back(host::Locality(*working[i], network, shares_memory).preferred_cpus());
  }
  // A pair on its own places its threads better than halves of the CPUs would.
  const std::vector<host::CpuSet> cpus =
      pairs.size() == 1
          ? std::vector{host::all_cpus_of(*working[0]), host::all_cpus_of(*working[1])}
          : host::divide_cpus(working, preferred);
  std::vector<Assignment> assignments;
  for (std::size_t i = 0; i < working.size(); i += 2) {
    assignments.push_back(
        make_assignment({make_part(0, Role::initiator, *working[i], cpus[i], 1),
                         make_part(1, Role::target, *working[i + 1], cpus[i + 1], 0)},
                        /*in_step=*/false));
  }
  return assignments;
}

Assignment assign_to_itself(const HostInfo& host) {
  return make_assignment({make_part(0, Role::initiator, host, host::all_cpus_of(host), 0)},
                         /*in_step=*/false);
}

Assignment assign_halves(std::vector<HostInfo> hosts, const host::NetworkChoice& network,
                         bool reverse) {
  const auto half = static_cast<int>(hosts.size() / 2);
  if (reverse) std::rotate(hosts.begin(), hosts.begin() + half, hosts.end());
  PairSet pairs;
  for (int rank = 0; rank < half; ++rank) pairs.push_back({rank, rank + half});
  std::vector<control::Part> parts(hosts.size());
  for (std::size_t first = 0; Assignment & pair : assign_pairs(hosts, pairs, network)) {
    const std::array members{first, first + pairs.size()};
    for (const std::size_t side : {0U, 1U}) {
      control::Part& part = parts[members.at(side)] = std::move(pair.parts[side]);
      part.member = static_cast<int>(members.at(side));
      part.partner = static_cast<int>(members.at(1 - side));
    }
    ++first;
  }
  return make_assignment(std::move(parts), /*in_step=*/true);
}

}  // namespace perftest::run
