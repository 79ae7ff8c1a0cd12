#include "workload/transfer/buffers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/units.h"
#include "device/reports.h"
#include "kernel/cursor.h"

namespace perftest::workload {
namespace {

constexpr std::uint64_t kPieceBytes = 4 * kMiB;

void copy(gpu::Device* device, void* to, const void* from, std::uint64_t bytes) {
  if (device != nullptr) {
    device->copy(to, from, bytes);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace

Buffers::Buffers(const device::Assignment& assignment, std::uint32_t sender,
                 const device::Connection& connection, std::function<bool()> go_on)
    : spec_(assignment.spec),
      config_(assignment.config),
      layout_(assignment.layout),
      role_(assignment.role),
      sender_(sender),
      slice_(layout_.slicing(role_).of(sender)),
      own_(spec_.test->shows_values ? Payload::of_rank(config_.rank) : Payload(role_, sender)),
      peers_(spec_.test->shows_values
                 ? Payload::of_rank(config_.peer_rank)
                 : Payload(spec_.self_endpoint ? role_ : device::other(role_), sender)),
      region_(connection.memory()),
      signals_(connection.signals() + slice_.local.signals),
      device_(assignment.config.region_on_gpu() ? assignment.config.device.get() : nullptr),
      staged_(device_),
      go_on_(std::move(go_on)) {}

void Buffers::write(const Payload& payload, std::uint64_t offset, std::uint64_t bytes,
                    std::uint64_t position) const {
  for (std::uint64_t done = 0; done < bytes && go_on_(); done += kPieceBytes) {
    const std::span piece(region_ + offset + done, std::min(kPieceBytes, bytes - done));
    staged_.write(payload, piece, position + done);
  }
}

void Buffers::fill() const {
  if (layout_.holds_source(role_)) write(own_, slice_.local.source, layout_.source_bytes(), 0);
  if (layout_.holds_reference(role_)) {
    write(peers_, slice_.local.reference, layout_.source_bytes(), 0);
  }
}

void Buffers::reset_signals() const {
  const std::array<std::byte, kernel::kSignalBytes> zeros{};
  if (go_on_()) copy(device_, signals_, zeros.data(), zeros.size());
}

void Buffers::reset_destination() const {
  if (layout_.holds_destination(role_)) {
    write(peers_, slice_.local.destination, layout_.destination_bytes(), kernel::kResetShift);
  }
}

void Buffers::check(std::uint64_t iterations) const {
  if (layout_.holds_destination(role_)) check_payload(iterations);
  if (layout_.holds_counter(role_) && go_on_()) check_counter(iterations);
}

void Buffers::check_payload(std::uint64_t iterations) const {
  kernel::Cursor cursor(slice_, iterations - 1);
  cursor.mark_final();
  std::uint64_t before = 0;
  for (std::size_t i = 0; i < config_.lengths.size(); ++i) {
    const std::uint64_t bytes = config_.lengths.size() > 1 ? config_.lengths[i] : slice_.bytes;
    std::byte* landed = region_ + cursor.landing() + config_.landings[i];
    const std::uint64_t position = cursor.source_position() + config_.starts[i];
    for (std::uint64_t done = 0; done < bytes && go_on_(); done += kPieceBytes) {
      const std::span piece(landed + done, std::min(kPieceBytes, bytes - done));
      if (const auto wrong = staged_.first_difference(peers_, piece, position + done)) {
        throw device::wrong_payload(sender_, iterations - 1, before + done + *wrong);
      }
    }
    before += bytes;
  }
}

void Buffers::check_counter(std::uint64_t iterations) const {
  const std::uint64_t bytes = is_in(spec_.command(), kAtomics) ? slice_.bytes : sizeof iterations;
  kernel::Operand found{};
  kernel::Operand expected{};
  copy(device_, &found, signals_ + static_cast<std::uint64_t>(kernel::Signal::counter), bytes);
  expected.set(bytes, iterations);
  if (found.get(bytes) != expected.get(bytes)) {
    throw std::runtime_error(fmt::format("the counter of sender {} reads {} after {} messages",
                                         sender_, found.get(bytes), iterations));
  }
}

std::int64_t Buffers::first_word() const {
  std::int64_t word = 0;
  copy(device_, &word, region_ + slice_.local.destination, sizeof word);
  return word;
}

}  // namespace perftest::workload
