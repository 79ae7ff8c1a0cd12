// The file of --save while the run is going on. It is a valid document with every result so far,
// whenever the process is killed, and the bytes written stay proportional to those of the results.
//
// Each result is a line in a slot that is padded with spaces. There are three ways to change one:
//  - In place, by one write inside one page. The kernel never cuts such a write short for a signal.
//  - By writing the whole file anew and renaming it, if the file is small or has no room left.
//  - Otherwise in a hidden copy, which then changes places with the file. This is for a result that
//    is longer than a page, or that has outgrown its slot and moves to the end of the list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/save_file.h"
#include "core/record.h"
#include "host/file_descriptor.h"

namespace perftest::app {

// Every call but add_planned() throws if the file cannot be written, which leaves it valid.
class LiveFile {
 public:
  // Results are in the order of their keys, but for those that have been put at the end of a large
  // file since it was last written whole.
  using Key = std::pair<std::size_t, std::size_t>;

  // `target` is replaceable and outlives this. `opening` gives the document's text up to its first
  // result, as it then stands.
  LiveFile(const SaveFile& target, std::function<std::string()> opening);

  // Before create(). The slot has room for the figures to come.
  void add_planned(Key key, const Record& record);
  // Replaces whatever file was there.
  void create();

  // Adds a result, or replaces the one that has this key.
  void put(Key key, const Record& record);
  void remove(Key key);

  // Says that `opening` now gives another text. A small file gets it at once, and a large one when
  // enough results have come to pay for writing it whole.
  void refresh_opening();

  std::uint64_t bytes_written() const { return bytes_written_; }

 private:
  struct Slot {
    std::string text;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  struct Patch {
    std::uint64_t offset;
    std::string bytes;
  };

  bool is_small() const;
  bool is_first(const Slot& slot) const { return slot.offset == first_offset_; }
  std::string bytes_of(const Slot& slot) const;

  void rewrite();
  void rewrite_if_opening_is_due();
  void apply(const std::vector<Patch>& patches);
  void swap_with_copy();
  void write(const host::FileDescriptor& file, const std::vector<Patch>& patches);

  const SaveFile& target_;
  std::function<std::string()> opening_;
  std::map<Key, Slot> slots_;
  host::FileDescriptor file_;
  std::optional<Replacement> copy_;  // has the same bytes as the file
  std::uint64_t first_offset_ = 0;   // of the one result that has no comma before it
  // Spaces between the last slot and the document's closing text, from which new slots are taken.
  std::uint64_t free_begin_ = 0;
  std::uint64_t free_end_ = 0;
  bool needs_free_space_ = false;
  bool is_opening_stale_ = false;
  std::uint64_t bytes_written_ = 0;
  std::uint64_t patched_bytes_ = 0;  // since the file was last written whole
};

}  // namespace perftest::app
