#include "device/gpu/buffer.h"

#include <sys/mman.h>

#include <algorithm>

#include "core/errors.h"
#include "core/units.h"

namespace perftest::gpu {

Buffer::Buffer(const std::shared_ptr<Device>& device, Memory memory, std::uint64_t bytes) {
  bytes = std::max<std::uint64_t>(bytes, 1);
  if (device) {
    start_ = {device->allocate(memory, bytes),
              [device, memory](std::byte* start) { device->release(memory, start); }};
    return;
  }
  void* start = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (start == MAP_FAILED) throw_errno("cannot allocate " + format_rough_size(bytes));
  start_ = {static_cast<std::byte*>(start), [bytes](std::byte* each) { ::munmap(each, bytes); }};
}

}  // namespace perftest::gpu
