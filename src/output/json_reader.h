// Reads what --save and --format json wrote.
#pragma once

#include <string>
#include <string_view>

#include "core/document.h"

namespace perftest::output {

// Takes any bytes at all, and either returns or throws UsageError, naming `file` and the cause.
// Accepts UTF-8 and UTF-16, and passes over keys that it does not know.
Document parse_document(std::string_view bytes, const std::string& file);

// The same of a file or a pipe. The path "-" is standard input.
Document load_document(const std::string& path);

}  // namespace perftest::output
