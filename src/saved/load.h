// A saved document from a file or a pipe.
#pragma once

#include <string>

#include "saved/document.h"

namespace perftest::saved {

// Throws UsageError, naming the file and the cause.
Document load_document(const std::string& path);

}  // namespace perftest::saved
