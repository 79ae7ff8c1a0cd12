#include "app/live_file.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <utility>

#include "core/errors.h"
#include "core/record_json.h"
#include "core/units.h"
#include "output/json.h"

namespace perftest::app {
namespace {

// Writing a file of this size costs little more than patching it.
constexpr std::uint64_t kSmallFileBytes = 64 * kKiB;
// What the result of a pair of ranks has beyond its planned form, with some to spare.
constexpr std::uint64_t kFigureBytes = 1000;

// A slot has a comma, a newline, and an eighth more than the text, for further rounds.
std::uint64_t slot_size_for(const std::string& text) { return text.size() + text.size() / 8 + 64; }

bool is_inside_one_page(std::uint64_t offset, std::uint64_t size) {
  return offset % kPageBytes + size <= kPageBytes;
}

// The first place from `offset` on where a slot does not needlessly span two pages.
std::uint64_t place_for_slot(std::uint64_t offset, std::uint64_t size) {
  const bool can_stay = size > kPageBytes || is_inside_one_page(offset, size);
  return can_stay ? offset : round_up(offset, kPageBytes);
}

}  // namespace

LiveFile::LiveFile(const SaveFile& target, std::function<std::string()> opening)
    : target_(target), opening_(std::move(opening)) {}

void LiveFile::add_planned(Key key, const Record& record) {
  Slot& slot = slots_[key];
  slot.text = to_one_line(to_json(record));
  slot.size = slot.text.size() + kFigureBytes;
}

void LiveFile::create() { rewrite(); }

void LiveFile::put(Key key, const Record& record) {
  Slot& slot = slots_[key];
  std::string text = to_one_line(to_json(record));
  if (text == slot.text) return;
  slot.text = std::move(text);

  if (slot.text.size() + 2 <= slot.size) {
    apply({{slot.offset, bytes_of(slot)}});
  } else {
    const Patch blanking{slot.offset, std::string(slot.size, ' ')};
    const bool was_first = slot.size > 0 && is_first(slot);
    slot.size = slot_size_for(slot.text);
    slot.offset = place_for_slot(free_begin_, slot.size);
    needs_free_space_ |= !is_small() && !was_first;
    if (is_small() || was_first || slot.offset + slot.size > free_end_) return rewrite();
    free_begin_ = slot.offset + slot.size;
    std::vector<Patch> patches{{slot.offset, bytes_of(slot)}};
    if (!blanking.bytes.empty()) patches.push_back(blanking);
    apply(patches);
  }
  rewrite_if_opening_is_due();
}

void LiveFile::remove(Key key) {
  const auto node = slots_.extract(key);
  if (node.empty()) return;
  const Slot& slot = node.mapped();
  if (is_first(slot)) return rewrite();
  apply({{slot.offset, std::string(slot.size, ' ')}});
}

void LiveFile::refresh_opening() {
  is_opening_stale_ = true;
  rewrite_if_opening_is_due();
}

bool LiveFile::is_small() const { return free_end_ <= kSmallFileBytes; }

std::string LiveFile::bytes_of(const Slot& slot) const {
  std::string bytes = (is_first(slot) ? "\n" : ",\n") + slot.text;
  bytes.resize(slot.size, ' ');
  return bytes;
}

void LiveFile::rewrite_if_opening_is_due() {
  const bool is_paid_for = patched_bytes_ >= free_end_;
  if (is_opening_stale_ && (is_small() || is_paid_for)) rewrite();
}

void LiveFile::rewrite() {
  copy_.reset();
  Replacement replacement(target_);
  Patch pending{0, opening_()};  // not yet written
  const auto end = [&] { return pending.offset + pending.bytes.size(); };
  const auto flush = [&] {
    write(replacement.file(), {pending});
    pending = {end(), ""};
  };
  const auto pad_to = [&](std::uint64_t offset) {
    while (end() < offset) {
      pending.bytes.append(std::min(offset - end(), kMiB), ' ');
      if (pending.bytes.size() >= kMiB) flush();
    }
  };

  for (auto& [key, slot] : slots_) {
    slot.offset = place_for_slot(end(), slot.size);
    if (key == slots_.begin()->first) first_offset_ = slot.offset;
    pad_to(slot.offset);
    pending.bytes += bytes_of(slot);
    if (pending.bytes.size() >= kMiB) flush();
  }
  free_begin_ = end();
  // The free space is as large as the rest, so that it runs out ever more rarely.
  free_end_ = needs_free_space_ ? 2 * free_begin_ : free_begin_;
  pad_to(free_end_);
  pending.bytes += output::kJsonClosing;
  flush();

  replacement.put_in_place();
  file_ = std::move(replacement.file());
  is_opening_stale_ = false;
  patched_bytes_ = 0;
}

void LiveFile::apply(const std::vector<Patch>& patches) {
  const Patch& first = patches.front();
  patched_bytes_ += first.bytes.size();
  if (patches.size() == 1 && is_inside_one_page(first.offset, first.bytes.size())) {
    write(file_, patches);
    if (copy_) write(copy_->file(), patches);
    return;
  }
  if (is_small()) return rewrite();
  if (!copy_) {
    copy_.emplace(target_, "copy");
    std::filesystem::copy_file(target_.path(), copy_->path(),
                               std::filesystem::copy_options::overwrite_existing);
    bytes_written_ += free_end_;
  }
  write(copy_->file(), patches);
  swap_with_copy();
  if (copy_) write(copy_->file(), patches);
}

// A second name keeps the old file, to be the next copy. A file system without hard links has to do
// without, and gets a new copy for each such change.
void LiveFile::swap_with_copy() {
  Replacement& copy = copy_.value();
  const std::string second_name = copy.path().string() + ".old";
  const bool is_kept = ::link(target_.path().c_str(), second_name.c_str()) == 0;
  try {
    copy.put_in_place();
  } catch (const std::exception&) {
    ::unlink(second_name.c_str());
    throw;
  }
  std::swap(file_, copy.file());
  if (is_kept && std::rename(second_name.c_str(), copy.path().c_str()) == 0) return;
  ::unlink(second_name.c_str());
  copy_.reset();
}

void LiveFile::write(const host::FileDescriptor& file, const std::vector<Patch>& patches) {
  for (const Patch& patch : patches) {
    if (::lseek(file.get(), static_cast<off_t>(patch.offset), SEEK_SET) < 0) {
      throw_errno("cannot write " + target_.given_name());
    }
    file.write(patch.bytes, target_.given_name());
    bytes_written_ += patch.bytes.size();
  }
}

}  // namespace perftest::app
