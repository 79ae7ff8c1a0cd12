// Stands in for a profiler's ROCTx library, and tells standard error what it is asked.
#include <cstdio>

namespace {
thread_local int depth = 0;
}

// NOLINTBEGIN(readability-identifier-naming): ROCTx's names
extern "C" int roctxRangePushA(const char* name) {
  std::fprintf(stderr, "push %s\n", name);
  return depth++;
}

extern "C" int roctxRangePop() {
  std::fprintf(stderr, "pop to %d\n", --depth);
  return depth;
}
// NOLINTEND(readability-identifier-naming)
