// Undoes what PowerShell's redirection does to a file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace perftest::saved {

// The text as UTF-8 if `bytes` are JSON in UTF-16 of either byte order, with or without a byte
// order mark. Half of a surrogate pair becomes U+FFFD.
std::optional<std::string> decode_utf16(std::string_view bytes);

}  // namespace perftest::saved
