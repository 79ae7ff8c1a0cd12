#include "run/placement.h"

#include <algorithm>
#include <map>

namespace perftest::run {
namespace {

using Load = std::map<unsigned, unsigned>;  // threads on each CPU of one machine

// Gives one more thread the first of the least loaded CPUs. True if it has to share that.
bool assign(const HostInfo& host, Load& load, std::vector<unsigned>& chosen) {
  chosen.push_back(*std::min_element(host.cpus.begin(), host.cpus.end(),
                                     [&](unsigned a, unsigned b) { return load[a] < load[b]; }));
  return ++load[chosen.back()] > 1;
}

}  // namespace

Placement place(const HostInfo& initiator, const HostInfo& target, std::uint32_t senders,
                bool target_spins) {
  Load initiators_load;
  Load separate_load;
  Load& targets_load = initiator.machine_id == target.machine_id ? initiators_load : separate_load;

  // The ranks take turns, which puts each sender next to its peer. The one with less choice starts.
  const bool target_first = target.cpus.size() < initiator.cpus.size();
  Placement placement;
  bool& shared = placement.oversubscribed;
  for (std::uint32_t sender = 0; sender < senders; ++sender) {
    if (target_spins && target_first) shared |= assign(target, targets_load, placement.target);
    shared |= assign(initiator, initiators_load, placement.initiator);
    if (target_spins && !target_first) shared |= assign(target, targets_load, placement.target);
  }
  while (placement.target.size() < senders) assign(target, targets_load, placement.target);
  return placement;
}

std::vector<unsigned> distinct(std::vector<unsigned> cpus) {
  std::sort(cpus.begin(), cpus.end());
  cpus.erase(std::unique(cpus.begin(), cpus.end()), cpus.end());
  return cpus;
}

}  // namespace perftest::run
