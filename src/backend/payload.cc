#include "backend/payload.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "kernel/cursor.h"

namespace perftest::backend {
namespace {

constexpr std::uint64_t kWordBytes = sizeof(std::uint64_t);
constexpr std::uint64_t kEveryByte = 0x0101010101010101;

std::uint64_t scramble(std::uint64_t value) {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;  // 2^64 over the golden ratio
  value *= kOdd;
  value = (value ^ (value >> 32U)) * kOdd;
  return value ^ (value >> 32U);
}

}  // namespace

Payload::Payload(Role holder, std::uint32_t sender)
    : seed_(scramble(2 * std::uint64_t{sender} + (holder == Role::initiator ? 1 : 2))) {}

std::uint64_t Payload::word_at(std::uint64_t position) const {
  return (scramble(seed_ + position) & ~(kEveryByte * kernel::kTagMask)) |
         kEveryByte * kernel::tag_at(position);
}

void Payload::write(std::span<std::byte> memory, std::uint64_t position) const {
  std::size_t done = 0;
  for (; done + kWordBytes <= memory.size(); done += kWordBytes) {
    const std::uint64_t word = word_at(position + done);
    std::memcpy(&memory[done], &word, kWordBytes);
  }
  if (done < memory.size()) {
    const std::uint64_t word = word_at(position + done);
    std::memcpy(&memory[done], &word, memory.size() - done);
  }
}

std::optional<std::uint64_t> Payload::first_difference(std::span<const std::byte> memory,
                                                       std::uint64_t position) const {
  std::array<std::byte, 4096> expected{};
  for (std::size_t done = 0; done < memory.size(); done += expected.size()) {
    const auto piece = memory.subspan(done, std::min(expected.size(), memory.size() - done));
    write({expected.data(), piece.size()}, position + done);
    if (std::memcmp(piece.data(), expected.data(), piece.size()) != 0) {
      const auto differing = std::mismatch(piece.begin(), piece.end(), expected.begin()).first;
      return done + static_cast<std::uint64_t>(differing - piece.begin());
    }
  }
  return std::nullopt;
}

}  // namespace perftest::backend
