#include "backend/buffers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "backend/jobs.h"
#include "core/units.h"
#include "kernel/cursor.h"

namespace perftest::backend {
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

Buffers::Buffers(const Assignment& assignment, std::uint32_t sender,
                 const transport::Connection& connection, std::function<bool()> go_on)
    : layout_(assignment.layout),
      role_(assignment.role),
      counts_(assignment.needs.counts),
      sender_(sender),
      slice_(layout_.slicing(role_).of(sender)),
      own_(role_, sender),
      peers_(other(role_), sender),
      region_(connection.memory()),
      signals_(connection.signals() + slice_.local.signals),
      device_(assignment.needs.region_on_gpu() ? assignment.needs.device.get() : nullptr),
      go_on_(std::move(go_on)) {}

void Buffers::write(const Payload& payload, std::uint64_t offset, std::uint64_t bytes,
                    std::uint64_t position) const {
  for (std::uint64_t done = 0; done < bytes && go_on_(); done += kPieceBytes) {
    const std::span piece(region_ + offset + done, std::min(kPieceBytes, bytes - done));
    if (device_ == nullptr) {
      payload.write(piece, position + done);
    } else {
      staging_.resize(piece.size());
      payload.write(staging_, position + done);
      device_->copy(piece.data(), staging_.data(), piece.size());
    }
  }
}

void Buffers::fill() const {
  if (layout_.holds_source(role_)) write(own_, slice_.local.source, layout_.source_bytes(), 0);
  if (layout_.holds_reference(role_)) {
    write(peers_, slice_.local.reference, layout_.source_bytes(), 0);
  }
}

void Buffers::reset() const {
  const std::array<std::byte, kernel::kSignalBytes> zeros{};
  if (go_on_()) copy(device_, signals_, zeros.data(), zeros.size());
  if (layout_.holds_destination(role_)) {
    write(peers_, slice_.local.destination, layout_.destination_bytes(), kernel::kResetShift);
  }
}

void Buffers::check(std::uint64_t iterations) const {
  if (!layout_.holds_destination(role_)) return;
  kernel::Cursor cursor(slice_, iterations - 1);
  cursor.mark_final();
  for (std::uint64_t done = 0; done < slice_.bytes && go_on_(); done += kPieceBytes) {
    std::span piece(region_ + cursor.landing() + done, std::min(kPieceBytes, slice_.bytes - done));
    if (device_ != nullptr) {
      staging_.resize(piece.size());
      device_->copy(staging_.data(), piece.data(), piece.size());
      piece = staging_;
    }
    if (const auto wrong = peers_.first_difference(piece, cursor.source_position() + done)) {
      throw wrong_payload(sender_, iterations - 1, done + *wrong);
    }
  }

  if (!counts_ || !go_on_()) return;
  std::uint64_t count = 0;
  copy(device_, &count, signals_ + static_cast<std::uint64_t>(kernel::Signal::counter),
       sizeof count);
  if (count != iterations) {
    throw std::runtime_error(fmt::format("the counter of sender {} reads {} after {} messages",
                                         sender_, count, iterations));
  }
}

}  // namespace perftest::backend
