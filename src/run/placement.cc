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

  // The ranks take turns, which puts each sender next to its peer. The one with less choice starts.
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

std::vector<unsigned> distinct(std::vector<unsigned> cpus) {
  std::sort(cpus.begin(), cpus.end());
  cpus.erase(std::unique(cpus.begin(), cpus.end()), cpus.end());
  return cpus;
}

}  // namespace perftest::run
