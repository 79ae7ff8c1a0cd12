#include "core/result.h"

namespace perftest {
namespace {

struct NoteText {
  std::string_view name;
  std::string_view meaning;
};

NoteText text_of(Note note) {
  switch (note) {
    case Note::cache_resident:
      return {
          "cache_resident",
          "the data could stay in the issuer's cache; try --working-set, or for puts --verify all"};
    case Note::oversubscribed:
      return {
          "oversubscribed",
          "spinning threads shared a CPU, or processes a GPU, so the figures include scheduling"};
    case Note::unstable:
      return {"unstable", "the estimate had not settled within 5% in time; try --duration"};
    case Note::interrupted: return {"interrupted", "a signal ended the row early"};
    case Note::grouped:
      return {"grouped", "too quick to time singly: each latency sample is the mean of a group"};
  }
  return {};
}

}  // namespace

std::string_view name_of(RowStatus status) {
  switch (status) {
    case RowStatus::planned: return "planned";
    case RowStatus::ok: return "ok";
    case RowStatus::skipped: return "skipped";
    case RowStatus::failed: return "failed";
  }
  return {};
}

std::string_view name_of(Note note) { return text_of(note).name; }

std::string_view meaning_of(Note note) { return text_of(note).meaning; }

}  // namespace perftest
