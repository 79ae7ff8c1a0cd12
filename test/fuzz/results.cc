// The libFuzzer target for saved results.
#include <cstdint>

#include "support/parsers.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  perftest::test::try_results({reinterpret_cast<const char*>(data), size});
  return 0;
}
