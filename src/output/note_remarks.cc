#include "output/note_remarks.h"

#include <fmt/format.h>

namespace perftest::output {

void NoteRemarks::add(const Record& record) {
  for (const std::string& name : record.notes) {
    const std::optional<Note> note = find_note(name);
    if (note) ++notes_.try_emplace(*note, NotedRows{subject_of(record)}).first->second.count;
  }
  if (record.straggler && straggler_.empty()) {
    straggler_ =
        fmt::format("note: in {}, rank {} on {} kept the others waiting for {:.0f}% of the time",
                    subject_of(record), record.straggler->rank, record.straggler->host,
                    100 * record.straggler->share);
  }
}

std::vector<std::string> NoteRemarks::lines() const {
  std::vector<std::string> lines;
  lines.reserve(notes_.size() + 1);
  for (const auto& [note, rows] : notes_) {
    const std::string more = rows.count > 1 ? fmt::format(" and {} more", rows.count - 1) : "";
    lines.push_back(
        fmt::format("note: {} ({}{}): {}", name_of(note), rows.first, more, meaning_of(note)));
  }
  if (!straggler_.empty()) lines.push_back(straggler_);
  return lines;
}

}  // namespace perftest::output
