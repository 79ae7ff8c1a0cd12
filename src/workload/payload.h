// The bytes that senders send: an endless pseudo-random sequence for each role and sender, tagged
// as kernel/cursor.h describes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/axes.h"
#include "device/gpu/runtime.h"

namespace perftest::workload {

class Payload {
 public:
  Payload(Role holder, std::uint32_t sender);

  // For a test that shows values: the final message starts with the rank's number, as 64 bits.
  static Payload of_rank(int rank);

  // These two functions take the sequence from `position` on, which for write() is a multiple of 8.
  void write(std::span<std::byte> memory, std::uint64_t position) const;
  std::optional<std::uint64_t> first_difference(std::span<const std::byte> memory,
                                                std::uint64_t position) const;

 private:
  std::uint64_t word_at(std::uint64_t position) const;

  std::uint64_t seed_;
  std::optional<std::uint64_t> final_word_;  // what the final message starts with
};

// Writes and checks payloads in memory that may be a GPU's, through a copy in the host's.
class StagedMemory {
 public:
  // `device` is null for host memory.
  explicit StagedMemory(gpu::Device* device = nullptr) : device_(device) {}

  void write(const Payload& payload, std::span<std::byte> bytes, std::uint64_t position) const;
  std::optional<std::uint64_t> first_difference(const Payload& payload,
                                                std::span<const std::byte> bytes,
                                                std::uint64_t position) const;

 private:
  gpu::Device* device_;
  mutable std::vector<std::byte> staging_;
};

}  // namespace perftest::workload
