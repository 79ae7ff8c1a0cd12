// Copies a message out of a library's own buffer, into its destination.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "device/connection.h"

namespace perftest::transport {

// Copies the bytes of a message from `offset` on to its destination, which may be in a GPU and have
// gaps between its elements.
void land(const device::ConnectionConfig& config, std::byte* destination, std::uint64_t offset,
          std::span<const std::byte> bytes);

}  // namespace perftest::transport
