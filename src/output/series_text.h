// The words for a row's series and its load, for the table and the report.
#pragma once

#include <string>

#include "core/record.h"

namespace perftest::output {

// One line of the table, without its newline. `row` has --every.
std::string point_line(const Record& row, const Point& point);

// Such as "the worst bandwidth in 1.000 s was 4.980 MB/s, from 4.0 to 5.0 s". Empty without points.
std::string series_summary(const Record& row);

// Sentences on the load and what it did. Empty unless the row has figures under a load.
std::vector<std::string> load_summary(const Record& row);

}  // namespace perftest::output
