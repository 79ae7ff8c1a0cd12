// UCP's active messages, as a kernel::TwoSidedPort.
#pragma once

#include <deque>
#include <vector>

#include "transport/ucp/message_port.h"

namespace perftest::ucp {

// The handlers of one UCX worker, which pair arriving messages with posted receives.
class AmInbox {
 public:
  static constexpr unsigned kData = 1;
  static constexpr unsigned kToken = 2;

  // Throws Unavailable if -H is more than the UCX worker can send.
  explicit AmInbox(const MessagePort& base);
  AmInbox(const AmInbox&) = delete;
  AmInbox& operator=(const AmInbox&) = delete;
  ~AmInbox() = default;

  void close();

  void post(kernel::Message message, Request& request) {
    ++request.unfinished;
    if (early_.empty()) {
      posted_.push_back({message, &request});
    } else {
      take_early({message, &request});
    }
  }

  bool take_token() { return tokens_ > 0 && (--tokens_, true); }

  MessagePort port;
  std::vector<std::byte> header;

 private:
  struct Posted {
    kernel::Message message;
    Request* request;
  };

  // A message that came before its receive.
  struct Early {
    void* held;  // UCP's data or rendezvous descriptor; null if UCP would not let it be kept
    std::size_t bytes;
    bool rendezvous;
    std::vector<std::byte> copy;
  };

  void set_handler(unsigned id, ucp_am_recv_callback_t handler);
  ucs_status_t on_data(void* data, std::size_t bytes, std::uint64_t attributes);
  void take_early(Posted posted);
  void deliver(Posted posted, void* data, std::size_t bytes, bool rendezvous);

  bool copies_;  // -y
  std::deque<Posted> posted_;
  std::deque<Early> early_;
  std::uint64_t tokens_ = 0;
};

struct AmPort : MessagePort {
  static constexpr Commands kCommands = kSetOf<Command::am>;
  static constexpr bool kRefuses = true;
  using State = AmInbox;

  AmPort(const MessagePort& base, AmInbox& inbox) : MessagePort(base), inbox_(&inbox) {}

  Status attach(const auto& /*group*/, std::uint32_t /*sender*/, Request* requests,
                bool /*fetches*/) {
    first_request = inbox_->port.first_request = requests;
    return Status::ok;
  }

  Status send(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    ucp_request_param_t parameters;
    const auto [start, count] = describe_send(parameters, message, request);
    const std::vector<std::byte>& header = inbox_->header;
    return request.track(ucp_am_send_nbx(endpoint, AmInbox::kData, header.data(), header.size(),
                                         start, count, &parameters),
                         error);
  }

  Status receive(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    inbox_->post(message, request);
    return Status::ok;
  }

  Status send_token(const auto& /*group*/, Request& request) const {
    ucp_request_param_t parameters;
    request.describe(parameters, UCS_MEMORY_TYPE_HOST);
    return request.track(
        ucp_am_send_nbx(endpoint, AmInbox::kToken, nullptr, 0, nullptr, 0, &parameters), error);
  }

  Status receive_token(const auto& /*group*/, Request& /*request*/) const {
    return inbox_->take_token() ? Status::ok : Status::pending;
  }

 private:
  AmInbox* inbox_;
};

}  // namespace perftest::ucp
