#include "host/pages.h"

#include <unistd.h>

#include <cstdint>

#include "core/units.h"

namespace perftest::host {

void prefault(std::span<std::byte> memory, const std::function<void()>& keep_alive) {
  const auto page_bytes = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  // A read would leave the page to be made writable and dirty later. The volatile keeps the
  // compiler from turning this write of nothing into one.
  const auto touch = [](std::byte& byte) {
    __atomic_fetch_or(reinterpret_cast<volatile std::uint8_t*>(&byte), 0, __ATOMIC_RELAXED);
  };
  for (std::size_t offset = 0; offset < memory.size(); offset += page_bytes) {
    touch(memory[offset]);
    if (offset % (16 * kMiB) == 0) keep_alive();
  }
  if (!memory.empty()) touch(memory.back());
}

}  // namespace perftest::host
