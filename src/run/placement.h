// Which CPU each sender of each rank gets. Both ranks work it out alike.
#pragma once

#include <cstdint>
#include <vector>

#include "core/result.h"

namespace perftest::run {

struct Placement {
  std::vector<unsigned> initiator;  // one CPU for each sender
  std::vector<unsigned> target;
  bool oversubscribed = false;  // some spinning threads share a CPU
};

// A target that does not spin during the timed run leaves its CPUs to the initiator.
Placement place(const HostInfo& initiator, const HostInfo& target, std::uint32_t senders,
                bool target_spins);

// In ascending order, each once.
std::vector<unsigned> distinct(std::vector<unsigned> cpus);

}  // namespace perftest::run
