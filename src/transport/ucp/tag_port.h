// UCP's tag matching, as a kernel::TwoSidedPort.
#pragma once

#include "transport/ucp/message_port.h"

namespace perftest::ucp {

struct TagPort : MessagePort {
  static constexpr Commands kCommands = kTagged;
  static constexpr bool kRefuses = true;

  struct State {
    explicit State(const MessagePort& /*base*/) {}
    void close() {}
  };

  TagPort(const MessagePort& base, State& /*state*/)
      : MessagePort(base),
        mask_(config->tuning.wildcard ? 0 : kWholeTag),
        probes_(config->tuning.unexpected) {}

  Status send(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    ucp_request_param_t parameters;
    const auto [start, count] = describe_send(parameters, message, request);
    return request.track(message.synchronous
                             ? ucp_tag_send_sync_nbx(endpoint, start, count, kData, &parameters)
                             : ucp_tag_send_nbx(endpoint, start, count, kData, &parameters),
                         error);
  }

  Status receive(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    // Under -U a message is received only once it is among the unexpected ones.
    ucp_tag_recv_info_t found;
    if (probes_ && ucp_tag_probe_nb(worker, kData, mask_, 0, &found) == nullptr) {
      return Status::pending;
    }
    ucp_request_param_t parameters;
    const auto [start, count] = describe_receive(parameters, message, request);
    parameters.cb.recv = Request::on_receipt;
    return request.track(ucp_tag_recv_nbx(worker, start, count, kData, mask_, &parameters), error);
  }

  Status send_token(const auto& /*group*/, Request& request) const {
    ucp_request_param_t parameters;
    request.describe(parameters, UCS_MEMORY_TYPE_HOST);
    return request.track(ucp_tag_send_nbx(endpoint, &request, 0, kToken, &parameters), error);
  }

  Status receive_token(const auto& /*group*/, Request& request) const {
    ucp_request_param_t parameters;
    request.describe(parameters, UCS_MEMORY_TYPE_HOST);
    parameters.cb.recv = Request::on_receipt;
    return request.track(ucp_tag_recv_nbx(worker, &request, 0, kToken, kWholeTag, &parameters),
                         error);
  }

 private:
  static constexpr ucp_tag_t kData = 1;
  static constexpr ucp_tag_t kToken = 2;
  static constexpr ucp_tag_t kWholeTag = ~ucp_tag_t{0};

  ucp_tag_t mask_;
  bool probes_;
};

}  // namespace perftest::ucp
