#include "host/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "core/errors.h"
#include "core/units.h"

namespace perftest::host {

Pages::Pages(std::uint64_t bytes) {
  bytes = std::max<std::uint64_t>(bytes, 1);
  void* start = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw_errno("cannot allocate " + format_rough_size(bytes));
  ::madvise(start, bytes, MADV_HUGEPAGE);  // a hint, which many hosts decline
  mapping_ = {static_cast<std::byte*>(start), bytes};
}

Pages::~Pages() {
  if (!mapping_.empty()) ::munmap(mapping_.data(), mapping_.size());
}

void prefault(std::span<std::byte> memory, const std::function<void()>& note_progress) {
  const auto page_bytes = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  // A read would leave the page to be made writable and dirty later. The volatile keeps the
  // compiler from turning this write of nothing into one.
  const auto touch = [](std::byte& byte) {
    __atomic_fetch_or(reinterpret_cast<volatile std::uint8_t*>(&byte), 0, __ATOMIC_RELAXED);
  };
  for (std::size_t offset = 0; offset < memory.size(); offset += page_bytes) {
    touch(memory[offset]);
    if (offset % (16 * kMiB) == 0) note_progress();
  }
  if (!memory.empty()) touch(memory.back());
}

}  // namespace perftest::host
