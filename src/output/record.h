// One result under the public keys, which JSON and CSV share.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/result.h"

namespace perftest::output {

using Json = nlohmann::ordered_json;

// A key that does not apply is absent.
Json record_of(const Result& result);

// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string to_text(const Json& document);

}  // namespace perftest::output
