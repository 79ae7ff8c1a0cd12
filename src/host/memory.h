// How much memory this process may still take.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace perftest::host {

// The least of what the host has free without swapping and what each enclosing cgroup has left.
// Nothing if the kernel does not say. `root` stands for "/".
std::optional<std::uint64_t> available_memory_bytes(const std::filesystem::path& root = "/");

}  // namespace perftest::host
