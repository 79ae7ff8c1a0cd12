// A result as a JSON object, and back.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/record.h"

namespace perftest {

using Json = nlohmann::ordered_json;

// A key that does not apply is absent.
Json to_json(const Record& record);
Json to_json(const Point& point);

// Ignores unknown keys. Throws UsageError, which names the key after `place`, for a value of the
// wrong type or a missing `test` or `status`. Control characters in text become '?', and of each
// GPU only the index is read.
Record record_from_json(const nlohmann::json& object, const std::string& place = "result");

// Bytes that are not UTF-8 become U+FFFD in both. The first ends with a newline.
std::string to_indented_text(const Json& value);
std::string to_one_line(const Json& value);

// The text with U+FFFD in the place of any bytes that are not UTF-8.
std::string as_valid_utf8(std::string_view text);

}  // namespace perftest
