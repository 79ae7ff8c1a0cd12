#include "host/placement.h"

#include <algorithm>
#include <map>
#include <span>

namespace perftest::host {
namespace {

using Load = std::map<unsigned, unsigned>;  // threads on each CPU of one machine

// Puts one more thread on the first of the least loaded CPUs. True if that CPU already had one.
bool assign(const HostInfo& host, Load& load, std::vector<unsigned>& chosen) {
  chosen.push_back(*std::min_element(host.cpus.begin(), host.cpus.end(),
                                     [&](unsigned a, unsigned b) { return load[a] < load[b]; }));
  return ++load[chosen.back()] > 1;
}

// Gives a rank its fair part of the physical cores, or of their SMT siblings. `claims` counts the
// ranks that may use each CPU. True if the rank is left with no CPU of its own.
bool take_fair_part(const HostInfo& host, bool cores, const std::map<unsigned, unsigned>& claims,
                    Load& load, CpuSet& set) {
  const std::size_t first_sibling = std::clamp<std::size_t>(host.cores, 1, host.cpus.size());
  const std::span all(host.cpus);
  const auto choice = cores ? all.first(first_sibling) : all.subspan(first_sibling);
  double fair_part = 0;
  for (const unsigned cpu : choice) fair_part += 1.0 / claims.at(cpu);
  auto left = static_cast<std::size_t>(fair_part + 1e-6);
  for (const unsigned cpu : choice) {
    if (left == 0 || load[cpu] > 0) continue;
    set.cpus.push_back(cpu);
    ++load[cpu];
    --left;
  }
  if (!cores) return false;
  const bool shares = set.cpus.empty() && assign(host, load, set.cpus);
  set.cores = static_cast<std::uint32_t>(set.cpus.size());
  return shares;
}

}  // namespace

Placement place(const Demand& initiator, const Demand& target) {
  Load initiators_load;
  Load separate_load;
  Load& targets_load =
      initiator.host.machine_id == target.host.machine_id ? initiators_load : separate_load;
  Placement placement;
  const auto assign_initiator = [&] {
    return assign(initiator.host, initiators_load, placement.initiator);
  };
  const auto assign_target = [&] { return assign(target.host, targets_load, placement.target); };

  // The ranks take turns to pick a CPU, which puts each sender next to its peer. The rank with
  // fewer CPUs to choose from picks first.
  const bool target_first = target.host.cpus.size() < initiator.host.cpus.size();
  bool& shared = placement.oversubscribed;
  for (std::uint32_t turn = 0; turn < std::max(initiator.spinning, target.spinning); ++turn) {
    if (turn < target.spinning && target_first) shared |= assign_target();
    if (turn < initiator.spinning) shared |= assign_initiator();
    if (turn < target.spinning && !target_first) shared |= assign_target();
  }
  for (std::uint32_t thread = 0; thread < initiator.resting; ++thread) assign_initiator();
  for (std::uint32_t thread = 0; thread < target.resting; ++thread) assign_target();
  return placement;
}

CpuSet all_cpus_of(const HostInfo& host) {
  return {host.cpus, std::min(host.cores, static_cast<std::uint32_t>(host.cpus.size()))};
}

std::vector<CpuSet> divide_cpus(const std::vector<const HostInfo*>& hosts) {
  std::map<std::string, std::vector<std::size_t>> machines;
  for (std::size_t i = 0; i < hosts.size(); ++i) machines[hosts[i]->machine_id].push_back(i);

  std::vector<CpuSet> sets(hosts.size());
  for (const auto& [machine, members] : machines) {
    std::map<unsigned, unsigned> claims;
    for (const std::size_t member : members) {
      for (const unsigned cpu : distinct(hosts[member]->cpus)) ++claims[cpu];
    }
    Load load;
    bool crowded = false;
    for (const bool cores : {true, false}) {
      for (const std::size_t member : members) {
        crowded |= take_fair_part(*hosts[member], cores, claims, load, sets[member]);
      }
    }
    for (const std::size_t member : members) {
      sets[member].neighbours = static_cast<std::uint32_t>(members.size());
      sets[member].crowded = crowded;
    }
  }
  return sets;
}

std::vector<unsigned> distinct(std::vector<unsigned> cpus) {
  std::sort(cpus.begin(), cpus.end());
  cpus.erase(std::unique(cpus.begin(), cpus.end()), cpus.end());
  return cpus;
}

}  // namespace perftest::host
