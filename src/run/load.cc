#include "run/load.h"

#include <algorithm>
#include <set>

namespace perftest::run {
namespace {

std::vector<int> ranks_for_load(const Record& idle, std::size_t job_size) {
  const std::set<int> measured(idle.ranks.begin(), idle.ranks.end());
  std::vector<int> others;
  for (int rank = 0; rank < static_cast<int>(job_size); ++rank) {
    if (!measured.contains(rank)) others.push_back(rank);
  }
  return others.size() >= 2 ? others : std::vector(measured.begin(), measured.end());
}

// Takes the row's CPUs from each host that has others. False if one has none.
bool keep_off_cpus_of(const Record& row, const std::vector<HostInfo>& all,
                      std::vector<HostInfo>& hosts) {
  std::set<std::pair<std::string, unsigned>> taken;
  for (std::size_t i = 0; i < row.ranks.size(); ++i) {
    const std::string& machine = all.at(static_cast<std::size_t>(row.ranks[i])).machine_id;
    for (const unsigned cpu : row.cpus.at(i)) taken.emplace(machine, cpu);
  }
  bool has_room = true;
  for (HostInfo& host : hosts) {
    const auto is_taken = [&](unsigned cpu) { return taken.contains({host.machine_id, cpu}); };
    if (std::ranges::all_of(host.cpus, is_taken)) {
      has_room = false;
      continue;
    }
    // The list starts with one CPU of each core.
    const auto cores =
        std::span(host.cpus).first(std::min<std::size_t>(host.cores, host.cpus.size()));
    host.cores -= static_cast<std::uint32_t>(std::ranges::count_if(cores, is_taken));
    std::erase_if(host.cpus, is_taken);
  }
  return has_room;
}

// A receiver has a worker for each of its senders, so many ranks make several incasts.
PairSet incast(int ranks) {
  const auto receivers =
      static_cast<int>(divide_up(static_cast<std::uint64_t>(ranks), control::kMostLoadTasks + 1));
  PairSet pairs;
  for (int sender = 0; sender < ranks - receivers; ++sender) {
    pairs.push_back({sender, ranks - 1 - sender % receivers});
  }
  return pairs;
}

PairSet pairs_for(const Spec& load, int ranks) {
  if (ranks == 1) return {{0, 0}};
  PairSet pairs;
  if (load.pairing == Pairing::multi_pair) {
    for (int rank = 0; rank < ranks / 2; ++rank) pairs.push_back({rank, rank + ranks / 2});
  } else {
    pairs = incast(ranks);
  }
  for (Pair& pair : pairs) {
    if (load.reverse) std::swap(pair.initiator, pair.target);
  }
  return pairs;
}

}  // namespace

LoadPlan plan_load(const Spec& load, const Record& idle, const std::vector<HostInfo>& hosts,
                   const host::NetworkChoice& network) {
  LoadPlan plan;
  plan.ranks = ranks_for_load(idle, hosts.size());
  std::vector<HostInfo> members;
  members.reserve(plan.ranks.size());
  for (const int rank : plan.ranks) members.push_back(hosts.at(static_cast<std::size_t>(rank)));
  plan.shares_cpus = !keep_off_cpus_of(idle, hosts, members);

  if (load.test->participants == Participants::all) {
    plan.pattern = load.test->name;
    plan.groups = {assign_all(members, network)};
  } else {
    const PairSet pairs = pairs_for(load, static_cast<int>(members.size()));
    if (pairs.size() == 1 && load.reverse) std::ranges::reverse(plan.ranks);
    plan.pattern = pairs.size() == 1                     ? "pair"
                   : load.pairing == Pairing::multi_pair ? "pairs"
                                                         : "incast";
    plan.groups = assign_pairs(members, pairs, network);
  }
  if (plan.shares_cpus) std::ranges::for_each(plan.groups, mark_as_crowded);
  return plan;
}

void mark_as_crowded(Assignment& assignment) {
  for (control::Part& part : assignment.parts) part.cpus.crowded = true;
}

}  // namespace perftest::run
