// A named span of time in a GPU vendor's profiler.
#pragma once

#include <string>

namespace perftest::host {

// The range goes to NVTX if the build found NVTX's header, and to ROCTx if that library can be
// loaded. Without a profiler, a range costs next to nothing.
class Range {
 public:
  explicit Range(const std::string& name);
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range();
};

}  // namespace perftest::host
