// Reads input files as bytes, and converts the UTF-16 that Windows tools write.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace perftest {

// Reads a file or a pipe to its end, or until `enough` returns true for the bytes so far. Throws
// UsageError as "`what`: cause".
std::string read_input(const std::string& path, const std::string& what,
                       const std::function<bool(std::string_view)>& enough);
std::string read_standard_input(const std::function<bool(std::string_view)>& enough);

// The text as UTF-8 if `bytes` are UTF-16 of either byte order, which starts with a byte order mark
// or an ASCII character. Throws UsageError if they are broken.
std::optional<std::string> decode_utf16(std::string_view bytes);

}  // namespace perftest
