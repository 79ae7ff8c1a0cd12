// Each of the program's parsers as a function of bytes, for property tests and fuzzers. It returns
// whether the input was accepted; anything but the parser's own kind of error escapes.
#pragma once

#include <string_view>

namespace perftest::test {

bool try_options(std::string_view words);  // separated by spaces
bool try_batch(std::string_view file);
bool try_wire(std::string_view message);
bool try_results(std::string_view document);

}  // namespace perftest::test
