// The libFuzzer target for the messages between ranks.
#include <cstdint>

#include "support/parsers.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  perftest::test::try_wire({reinterpret_cast<const char*>(data), size});
  return 0;
}
