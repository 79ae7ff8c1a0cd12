#include "transport/landing.h"

#include <algorithm>
#include <cstring>

namespace perftest::transport {

void land(const device::ConnectionConfig& config, std::byte* destination, std::uint64_t offset,
          std::span<const std::byte> bytes) {
  const auto copy = [&](std::byte* to, std::span<const std::byte> from) {
    if (config.region_on_gpu()) {
      config.device->copy(to, from.data(), from.size());
    } else {
      std::memcpy(to, from.data(), from.size());
    }
  };
  if (bytes.empty()) return;
  if (config.tuning.stride_bytes == 0) return copy(destination + offset, bytes);
  for (std::size_t i = 0; i < config.lengths.size() && !bytes.empty(); ++i) {
    if (offset >= config.lengths[i]) {
      offset -= config.lengths[i];
      continue;
    }
    const std::uint64_t length = std::min<std::uint64_t>(config.lengths[i] - offset, bytes.size());
    copy(destination + config.landings[i] + offset, bytes.first(length));
    bytes = bytes.subspan(length);
    offset = 0;
  }
}

}  // namespace perftest::transport
