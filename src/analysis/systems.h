// The system behind a document in a few lines, however many ranks it had.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/document.h"

namespace perftest::analysis {

// Pairs of a topic, such as "CPU", and its value on the ranks.
std::vector<std::pair<std::string, std::string>> describe_system(const Document& document);

// A side is empty if its document does not have the topic.
struct Difference {
  std::string topic;
  std::string before;
  std::string after;
};

// Names only the ranks that differ. The time of a run is no difference.
std::vector<Difference> system_differences(const Document& before, const Document& after);

}  // namespace perftest::analysis
