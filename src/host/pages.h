// Whole pages of host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace perftest::host {

// Zeroed and not yet touched, so each page will lie near the thread that first writes it.
class Pages {
 public:
  explicit Pages(std::uint64_t bytes);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  std::byte* data() const { return mapping_.data(); }

  // Never unmaps the pages, because a library may still use them.
  void abandon() { mapping_ = {}; }

 private:
  std::span<std::byte> mapping_;
};

// Maps every page of a peer's memory into this process without changing a byte, so that no page
// fault falls into a timed loop. Calls `note_progress` as it goes.
void prefault(std::span<std::byte> memory, const std::function<void()>& note_progress);

}  // namespace perftest::host
