// What a rank spent its time on, for --trace.
#pragma once

#include <cstdint>
#include <string>

namespace perftest {

struct TraceSpan {
  int rank = 0;
  std::string name;
  std::int64_t start_ns = 0;  // by the host's wall clock, which is all that hosts have in common
  std::int64_t length_ns = 0;
  std::uint64_t iterations = 0;  // of a stretch
};

}  // namespace perftest
