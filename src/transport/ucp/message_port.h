// What UCP's three two-sided ports share: element lists, completions and the wait mode.
#pragma once

#include <poll.h>

#include "device/connection.h"
#include "kernel/port.h"
#include "transport/ucp/request.h"

namespace perftest::ucp {

struct MessagePort {
  using Status = kernel::Status;
  using Message = kernel::Message;
  using Request = ucp::Request;

  // The data argument of a call.
  struct Buffer {
    void* start;
    std::size_t count;
  };

  ucp_worker_h worker;
  ucp_ep_h endpoint;
  ucs_status_t* error;
  std::byte* local;
  ucs_memory_type_t local_type;
  ucp_mem_h registration;  // of the region, under -z
  const device::ConnectionConfig* config;
  ucp_dt_iov_t* lists;   // an element list for each operation of each request, or null
  int event_descriptor;  // under -E sleep, else negative
  Request* first_request = nullptr;

  Status attach(const auto& /*group*/, std::uint32_t /*sender*/, Request* requests,
                bool /*fetches*/) {
    first_request = requests;
    return Status::ok;
  }

  Status test(const auto& /*group*/, Request& request) const { return request.test(error); }

  bool progress(const auto& /*group*/) const {
    constexpr int kLongestSleepMs = 10;
    if (ucp_worker_progress(worker) != 0) return true;
    if (event_descriptor >= 0 && ucp_worker_arm(worker) == UCS_OK) {
      pollfd events{event_descriptor, POLLIN, 0};
      ::poll(&events, 1, kLongestSleepMs);
    }
    return false;
  }

  Buffer describe_send(ucp_request_param_t& parameters, Message message, Request& request) const {
    return describe(
        parameters, message, request,
        lists != nullptr && config->tuning.issues_iov() ? config->starts.data() : nullptr);
  }

  Buffer describe_receive(ucp_request_param_t& parameters, Message message,
                          Request& request) const {
    return describe(
        parameters, message, request,
        lists != nullptr && config->tuning.receives_iov ? config->landings.data() : nullptr);
  }

 private:
  // `starts` is null for contiguous data. A batch has fewer operations than lists, and is complete
  // before its request is used again, so taking them in turn never touches one that is in use.
  Buffer describe(ucp_request_param_t& parameters, Message message, Request& request,
                  const std::uint64_t* starts) const {
    request.describe(parameters, local_type, starts == nullptr ? registration : nullptr);
    if (starts == nullptr) [[likely]] {
      return {local + message.local, message.bytes};
    }
    const std::size_t count = config->lengths.size();
    const auto index = static_cast<std::size_t>(&request - first_request);
    ucp_dt_iov_t* list = lists + count * (index * config->batch_operations +
                                          request.scratch++ % config->batch_operations);
    for (std::size_t i = 0; i < count; ++i) {
      list[i] = {local + message.local + starts[i], count > 1 ? config->lengths[i] : message.bytes};
    }
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
    parameters.datatype = ucp_dt_make_iov();
    return {list, count};
  }
};

}  // namespace perftest::ucp
