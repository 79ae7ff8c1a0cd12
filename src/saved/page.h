// The page that --report writes.
#pragma once

#include <string>
#include <vector>

#include "saved/document.h"

namespace perftest::saved {

// HTML that has no script and loads nothing.
std::string report_page(std::vector<Document> documents);

}  // namespace perftest::saved
