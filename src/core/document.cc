#include "core/document.h"

#include <algorithm>
#include <tuple>

namespace perftest {

bool HardwareUse::add(const Record& record) {
  bool is_new = false;
  for (std::size_t i = 0; i < std::min(record.ranks.size(), record.cpus.size()); ++i) {
    const auto [entry, is_new_rank] = cpus.try_emplace(record.ranks[i]);
    is_new |= is_new_rank;
    for (const unsigned cpu : record.cpus[i]) is_new |= entry->second.insert(cpu).second;
  }
  for (const GpuInfo& gpu : record.gpus) {
    const auto is_same = [&](const GpuInfo& other) {
      return std::tie(gpu.rank, gpu.index, gpu.name, gpu.bus_id, gpu.runtime) ==
             std::tie(other.rank, other.index, other.name, other.bus_id, other.runtime);
    };
    if (std::ranges::any_of(gpus, is_same)) continue;
    gpus.push_back(gpu);
    is_new = true;
  }
  return is_new;
}

}  // namespace perftest
