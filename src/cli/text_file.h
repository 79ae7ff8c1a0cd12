// Reads a text file however an editor saved it.
#pragma once

#include <string>
#include <string_view>

namespace perftest::cli {

// UTF-8, or UTF-16. Returns UTF-8 with '\n' line ends and plain spaces for
// non-breaking ones. Throws UsageError, naming the file.
std::string read_text_file(const std::string& path);

// The same for the bytes of such a file.
std::string decode_text(std::string_view bytes, const std::string& path);

}  // namespace perftest::cli
