// Reads what --save and --format json wrote.
#pragma once

#include <string>
#include <string_view>

#include "saved/document.h"

namespace perftest::saved {

// Takes any bytes at all, and either returns or throws UsageError, naming `file` and the cause.
// Accepts UTF-8 and UTF-16, and passes over keys that it does not know.
Document parse_document(std::string_view bytes, const std::string& file);

}  // namespace perftest::saved
