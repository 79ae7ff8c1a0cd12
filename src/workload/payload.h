// The bytes that senders send: an endless pseudo-random sequence for each role and sender, tagged
// as kernel/cursor.h describes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/axes.h"

namespace perftest::workload {

class Payload {
 public:
  Payload(Role holder, std::uint32_t sender);

  // For a test that shows values: a sequence that starts with the rank's number, as 64 bits.
  static Payload of_rank(int rank);

  // These two functions take the sequence from `position` on, which for write() is a multiple of 8.
  void write(std::span<std::byte> memory, std::uint64_t position) const;
  std::optional<std::uint64_t> first_difference(std::span<const std::byte> memory,
                                                std::uint64_t position) const;

 private:
  std::uint64_t word_at(std::uint64_t position) const;

  std::uint64_t seed_;
  std::optional<std::uint64_t> first_word_;
};

}  // namespace perftest::workload
