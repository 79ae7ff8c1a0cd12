// UCP's byte stream, as a kernel::TwoSidedPort. A token is one byte of it.
#pragma once

#include <algorithm>
#include <span>

#include "transport/landing.h"
#include "transport/ucp/message_port.h"

namespace perftest::ucp {

struct StreamPort : MessagePort {
  static constexpr Commands kCommands = kSetOf<Command::stream>;
  static constexpr bool kRefuses = true;

  struct State {
    explicit State(const MessagePort& base) : endpoint(base.endpoint) {}

    void close() {
      if (borrowed != nullptr) ucp_stream_data_release(endpoint, borrowed);
      borrowed = nullptr;
    }

    ucp_ep_h endpoint;
    // Under -r recv_data: UCP's buffer, what is left of it, and how much of a message has been
    // read.
    void* borrowed = nullptr;
    std::span<const std::byte> unread{};
    std::uint64_t taken = 0;
    std::byte token{};
  };

  StreamPort(const MessagePort& base, State& state)
      : MessagePort(base), state_(&state), borrows_(config->tuning.borrows_data) {}

  Status send(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    ucp_request_param_t parameters;
    const auto [start, count] = describe_send(parameters, message, request);
    return request.track(ucp_stream_send_nbx(endpoint, start, count, &parameters), error);
  }

  Status receive(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    if (borrows_) return take(message);
    ucp_request_param_t parameters;
    return read(describe_receive(parameters, message, request), parameters, request);
  }

  Status send_token(const auto& /*group*/, Request& request) const {
    static constexpr std::byte kToken{};
    ucp_request_param_t parameters;
    request.describe(parameters, UCS_MEMORY_TYPE_HOST);
    return request.track(ucp_stream_send_nbx(endpoint, &kToken, 1, &parameters), error);
  }

  Status receive_token(const auto& /*group*/, Request& request) const {
    if (borrows_) return take({0, 1});
    ucp_request_param_t parameters;
    request.describe(parameters, UCS_MEMORY_TYPE_HOST);
    return read({&state_->token, 1}, parameters, request);
  }

 private:
  Status read(Buffer buffer, ucp_request_param_t& parameters, Request& request) const {
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
    parameters.flags = UCP_STREAM_RECV_FLAG_WAITALL;
    parameters.cb.recv_stream = Request::on_receipt;
    std::size_t length = 0;
    return request.track(
        ucp_stream_recv_nbx(endpoint, buffer.start, buffer.count, &length, &parameters), error);
  }

  // Pending until the whole message has gone by.
  Status take(Message message) const {
    State& state = *state_;
    while (state.taken < message.bytes) {
      if (state.borrowed == nullptr) {
        std::size_t length = 0;
        void* data = ucp_stream_recv_data_nb(endpoint, &length);
        if (data == nullptr) return Status::pending;
        if (UCS_PTR_IS_ERR(data)) return Request::translate(UCS_PTR_STATUS(data), error);
        state.borrowed = data;
        state.unread = {static_cast<const std::byte*>(data), length};
      }
      const auto part = state.unread.first(
          std::min<std::uint64_t>(state.unread.size(), message.bytes - state.taken));
      if (message.checked) transport::land(*config, local + message.local, state.taken, part);
      state.taken += part.size();
      state.unread = state.unread.subspan(part.size());
      if (state.unread.empty()) state.close();
    }
    state.taken = 0;
    return Status::ok;
  }

  State* state_;
  bool borrows_;
};

}  // namespace perftest::ucp
