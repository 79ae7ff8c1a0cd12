// UCT's active messages, as a kernel::TwoSidedPort. A stream sends at most -W of them before the
// receiver has returned credit.
#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "transport/uct/port_base.h"

namespace perftest::uct {

// What one sender's handlers and port share.
struct AmState {
  static constexpr std::uint8_t kData = 1;
  static constexpr std::uint8_t kToken = 2;
  static constexpr std::uint8_t kCredit = 3;

  struct Posted {
    std::byte* destination;  // null if the data is not to be copied out
    std::uint64_t bytes;
    uct_completion_t* completion;
  };

  void set_handlers(uct_iface_h interface);

  void deliver(Posted receive, const void* data, std::size_t bytes) {
    if (bytes != receive.bytes) {
      receive.completion->status = UCS_ERR_MESSAGE_TRUNCATED;
    } else if (receive.destination != nullptr && bytes > 0) {
      std::memcpy(receive.destination, data, bytes);
    }
    --receive.completion->count;
    ++received;
  }

  std::deque<Posted> posted;
  std::deque<std::vector<std::byte>> early;  // messages that came before their receives
  std::uint64_t tokens = 0;
  std::uint64_t sent = 0;
  std::uint64_t credit = 0;  // how many of those the peer has taken
  std::uint64_t received = 0;
  std::uint64_t acknowledged = 0;
};

struct AmPort : PortBase {
  using Message = kernel::Message;

  AmState* state;
  std::uint64_t window;  // 0 in a ping-pong, which needs none
  std::uint64_t header_bytes;
  bool copies;

  Status send(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    if (window > 0 && state->sent - state->credit >= window) return Status::pending;
    const Status status = send_now({local + message.local, message.bytes}, request);
    if (status == Status::ok) ++state->sent;
    return status;
  }

  Status receive(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    const AmState::Posted posted{message.checked || copies ? local + message.local : nullptr,
                                 message.bytes, &request.completion};
    ++request.completion.count;
    if (state->early.empty()) {
      state->posted.push_back(posted);
    } else {
      state->deliver(posted, state->early.front().data(), state->early.front().size());
      state->early.pop_front();
    }
    return Status::ok;
  }

  Status send_token(const auto& /*group*/, Request& /*request*/) const {
    return send_word(AmState::kToken, 0);
  }

  Status receive_token(const auto& /*group*/, Request& /*request*/) const {
    if (state->tokens == 0) return Status::pending;
    --state->tokens;
    return Status::ok;
  }

  // If there is no room to send the credit now, a later call sends it.
  bool progress(const auto& group) const {
    const bool moved = PortBase::progress(group);
    if (window > 0 && state->received - state->acknowledged >= (window + 1) / 2 &&
        send_word(AmState::kCredit, state->received) == Status::ok) {
      state->acknowledged = state->received;
    }
    return moved;
  }

 private:
  Status send_word(std::uint8_t id, std::uint64_t word) const {
    std::span source = std::as_bytes(std::span<const std::uint64_t>(&word, 1));
    return translate_length(uct_ep_am_bcopy(endpoint, id, pack, &source, 0));
  }

  // A header is the first bytes of the message. g++ would not inline this function unasked.
  PERF_FN Status send_now(std::span<std::byte> data, Request& request) const {
    if (layout == DataLayout::short_form) {
      std::uint64_t header = 0;
      std::memcpy(&header, data.data(), sizeof header);
      return translate(uct_ep_am_short(endpoint, AmState::kData, header,
                                       data.data() + sizeof header,
                                       static_cast<unsigned>(data.size() - sizeof header)));
    }
    if (layout == DataLayout::bcopy) {
      std::span<const std::byte> source = data;
      return translate_length(uct_ep_am_bcopy(endpoint, AmState::kData, pack, &source, 0));
    }
    const std::size_t count = fill_list(data.data(), data.size(), config->starts);
    if (layout == DataLayout::short_iov) {
      return translate(uct_ep_am_short_iov(endpoint, AmState::kData, list, count));
    }
    const std::size_t header = std::min<std::size_t>(header_bytes, list[0].length);
    list[0].buffer = data.data() + header;
    list[0].length -= header;
    return track(request, [&](uct_completion_t* completion) {
      return uct_ep_am_zcopy(endpoint, AmState::kData, data.data(), static_cast<unsigned>(header),
                             list, count, 0, completion);
    });
  }
};

}  // namespace perftest::uct
