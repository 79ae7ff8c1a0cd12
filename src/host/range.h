// A named stretch of time in a GPU vendor's profiler.
#pragma once

#include <string>

namespace perftest::host {

// Goes to NVTX if its header was there at build time, and to ROCTx if its library is there now.
// Without a profiler it costs next to nothing.
class Range {
 public:
  explicit Range(const std::string& name);
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range();
};

}  // namespace perftest::host
