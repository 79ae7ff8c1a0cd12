#include "transport/uct/am_port.h"

#include "transport/ucp/library.h"

namespace perftest::uct {

void AmState::set_handlers(uct_iface_h interface) {
  const auto set = [&](std::uint8_t id, uct_am_callback_t handler) {
    ucp::require(uct_iface_set_am_handler(interface, id, handler, this, 0), "set a handler");
  };
  set(kData, [](void* self, void* data, std::size_t bytes, unsigned) {
    AmState& state = *static_cast<AmState*>(self);
    if (state.posted.empty()) {
      const auto* start = static_cast<const std::byte*>(data);
      state.early.emplace_back(start, start + bytes);
    } else {
      state.deliver(state.posted.front(), data, bytes);
      state.posted.pop_front();
    }
    return UCS_OK;
  });
  set(kToken, [](void* self, void*, std::size_t, unsigned) {
    ++static_cast<AmState*>(self)->tokens;
    return UCS_OK;
  });
  set(kCredit, [](void* self, void* data, std::size_t bytes, unsigned) {
    std::uint64_t& taken = static_cast<AmState*>(self)->credit;
    std::memcpy(&taken, data, std::min(bytes, sizeof taken));
    return UCS_OK;
  });
}

}  // namespace perftest::uct
