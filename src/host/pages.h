// Page tables for memory that another process owns.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace perftest::host {

// Maps every page of a peer's memory into this process without changing a byte, so that no page
// fault falls into a timed loop. Calls `keep_alive` as it goes.
void prefault(std::span<std::byte> memory, const std::function<void()>& keep_alive);

}  // namespace perftest::host
