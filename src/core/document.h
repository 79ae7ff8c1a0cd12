// All that a file of saved results holds.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/record.h"

namespace perftest {

// The CPUs and GPUs that the results of a run used.
struct HardwareUse {
  std::map<int, std::set<unsigned>> cpus;  // by rank
  std::vector<GpuInfo> gpus;               // each once

  // Returns whether the record used anything that was not here yet.
  bool add(const Record& record);
};

// The text of a document that was read from a file holds no control characters.
struct Document {
  std::string file;
  std::string version;  // of the perftest that measured the results
  System system;
  HardwareUse used;
  std::vector<Record> records;
};

}  // namespace perftest
