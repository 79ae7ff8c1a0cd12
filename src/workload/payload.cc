#include "workload/payload.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "kernel/cursor.h"

namespace perftest::workload {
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

Payload Payload::of_rank(int rank) {
  Payload payload(Role::target, static_cast<std::uint32_t>(rank));
  payload.final_word_ = static_cast<std::uint64_t>(rank);
  return payload;
}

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
  if (final_word_ && position <= kernel::kFinalShift &&
      kernel::kFinalShift < position + memory.size()) {
    const auto final_message = memory.subspan(kernel::kFinalShift - position);
    std::memcpy(final_message.data(), &*final_word_,
                std::min<std::size_t>(kWordBytes, final_message.size()));
  }
}

std::optional<std::uint64_t> Payload::first_difference(std::span<const std::byte> memory,
                                                       std::uint64_t position) const {
  constexpr std::size_t kComparedBytes = 4096;
  const std::uint64_t skew = position % kWordBytes;
  std::array<std::byte, kComparedBytes + kWordBytes> written{};
  const std::byte* expected = written.data() + skew;
  for (std::size_t done = 0; done < memory.size(); done += kComparedBytes) {
    const auto piece = memory.subspan(done, std::min(kComparedBytes, memory.size() - done));
    write({written.data(), skew + piece.size()}, position - skew + done);
    if (std::memcmp(piece.data(), expected, piece.size()) != 0) {
      const auto differing = std::mismatch(piece.begin(), piece.end(), expected).first;
      return done + static_cast<std::uint64_t>(differing - piece.begin());
    }
  }
  return std::nullopt;
}

void StagedMemory::write(const Payload& payload, std::span<std::byte> bytes,
                         std::uint64_t position) const {
  if (device_ == nullptr) return payload.write(bytes, position);
  staging_.resize(bytes.size());
  payload.write(staging_, position);
  device_->copy(bytes.data(), staging_.data(), bytes.size());
}

std::optional<std::uint64_t> StagedMemory::first_difference(const Payload& payload,
                                                            std::span<const std::byte> bytes,
                                                            std::uint64_t position) const {
  if (device_ == nullptr) return payload.first_difference(bytes, position);
  staging_.resize(bytes.size());
  device_->copy(staging_.data(), bytes.data(), bytes.size());
  return payload.first_difference(staging_, position);
}

}  // namespace perftest::workload
