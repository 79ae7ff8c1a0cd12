// Which CPU each host thread of each rank gets. Both ranks work it out alike.
#pragma once

#include <cstdint>
#include <vector>

#include "run/order.h"

namespace perftest::run {

// One rank's threads, by what they do during the timed run.
struct Demand {
  const HostInfo& host;
  std::uint32_t spinning;
  std::uint32_t resting = 0;
};

struct Placement {
  std::vector<unsigned> initiator;  // one CPU for each thread, the spinning ones first
  std::vector<unsigned> target;
  bool oversubscribed = false;  // some spinning threads share a CPU
};

Placement place(const Demand& initiator, const Demand& target);

// For ranks that work at the same time. Those on one machine whose CPUs overlap share them out.
std::vector<Berth> share_out(const std::vector<const HostInfo*>& hosts);

// In ascending order, each once.
std::vector<unsigned> distinct(std::vector<unsigned> cpus);

}  // namespace perftest::run
