// Sorts rows into the lines of a plot.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "saved/headline.h"
#include "saved/sections.h"

namespace perftest::saved {

struct Measured {
  const Row* row;
  Headline headline;
};

// Rows of one file that differ only in size.
struct Series {
  std::string label;                       // what tells it from the rest of its family
  std::map<std::uint64_t, Measured> rows;  // by size; 0 for a row without one
};

// The series that share a test and a metric.
struct Family {
  std::string test;
  Metric metric;
  std::string shared{};  // the settings that all of them have
  std::vector<Series> series{};
};

// Of the rows that have a headline and are not from --all-pairs, in order of appearance.
std::vector<Family> families_of(Documents documents);

}  // namespace perftest::saved
