// The notes of results, for layouts that have no place for them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/record.h"

namespace perftest::output {

class NoteRemarks {
 public:
  void add(const Record& record);
  // For standard error: a line for each note, and one for the first straggler.
  std::vector<std::string> lines() const;

 private:
  struct NotedRows {
    std::string first;
    std::size_t count = 0;
  };

  std::map<Note, NotedRows> notes_;
  std::string straggler_;
};

}  // namespace perftest::output
