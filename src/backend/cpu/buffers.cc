#include "backend/cpu/buffers.h"

#include <algorithm>
#include <utility>

#include "core/units.h"
#include "kernel/cursor.h"

namespace perftest::cpu {
namespace {

constexpr std::uint64_t kPieceBytes = 4 * kMiB;

}  // namespace

Buffers::Buffers(const backend::Layout& layout, Role role, std::uint32_t sender, std::byte* region,
                 std::function<bool()> go_on)
    : layout_(layout),
      role_(role),
      slice_(layout.slice(role, sender)),
      own_(role, sender),
      peers_(backend::other(role), sender),
      region_(region),
      go_on_(std::move(go_on)) {}

void Buffers::write(const backend::Payload& payload, std::uint64_t offset, std::uint64_t bytes,
                    std::uint64_t position) const {
  for (std::uint64_t done = 0; done < bytes && go_on_(); done += kPieceBytes) {
    payload.write({region_ + offset + done, std::min(kPieceBytes, bytes - done)}, position + done);
  }
}

void Buffers::fill() const {
  if (layout_.holds_source(role_)) write(own_, slice_.local.source, layout_.source_bytes(), 0);
  if (layout_.holds_reference(role_)) {
    write(peers_, slice_.local.reference, layout_.source_bytes(), 0);
  }
}

void Buffers::reset() const {
  std::fill_n(region_ + slice_.local.signals, kernel::kSignalBytes, std::byte{0});
  if (layout_.holds_destination(role_)) {
    write(peers_, slice_.local.destination, layout_.destination_bytes(), kernel::kResetShift);
  }
}

std::optional<std::uint64_t> Buffers::check(std::uint64_t iterations) const {
  if (!layout_.holds_destination(role_)) return std::nullopt;
  kernel::Cursor cursor(slice_, iterations - 1);
  cursor.mark_final();
  for (std::uint64_t done = 0; done < slice_.bytes && go_on_(); done += kPieceBytes) {
    const auto wrong = peers_.first_difference(
        {region_ + cursor.landing() + done, std::min(kPieceBytes, slice_.bytes - done)},
        cursor.source_position() + done);
    if (wrong) return done + *wrong;
  }
  return std::nullopt;
}

}  // namespace perftest::cpu
