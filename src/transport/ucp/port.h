// The ucp port on a CPU: one worker and endpoint, used by one thread at a time.
#pragma once

#include <ucp/api/ucp.h>

#include <cstddef>
#include <cstdint>

#include "kernel/port.h"

namespace perftest::ucp {

struct Port {
  using Status = kernel::Status;
  using Transfer = kernel::Transfer;

  // A UCP completion says nothing about earlier operations, so a batch counts its own.
  struct Request {
    std::uint32_t unfinished = 0;  // an operation that fails stays so
    ucs_status_t error = UCS_OK;
    std::uint64_t signal_value = 0;  // the source of a signal, which must outlive the call
  };

  ucp_worker_h worker;
  ucp_ep_h endpoint;
  ucp_rkey_h key;
  std::byte* local;
  std::uint64_t remote;
  ucs_status_t* error;

  Status put(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    return store(local + transfer.local, transfer.bytes, transfer.remote, request);
  }

  Status get(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    ucp_request_param_t parameters;
    report_to(request, parameters);
    return track(ucp_get_nbx(endpoint, local + transfer.local, transfer.bytes,
                             remote + transfer.remote, key, &parameters),
                 request);
  }

  Status put_flagged(const auto& group, Transfer transfer, Request& request) const {
    return put(group, transfer, request, true);
  }

  Status signal(const auto& /*group*/, std::uint64_t offset, std::uint64_t value,
                Request& request) const {
    request.signal_value = value;
    return store(&request.signal_value, sizeof value, offset, request);
  }

  Status fence(const auto& /*group*/) const { return translate(ucp_worker_fence(worker)); }

  Status flush(const auto& /*group*/, Request& request) const {
    ucp_request_param_t parameters;
    report_to(request, parameters);
    return track(ucp_worker_flush_nbx(worker, &parameters), request);
  }

  Status test(const auto& /*group*/, Request& request) const {
    if (request.unfinished == 0) return Status::ok;
    return request.error == UCS_OK ? Status::pending : translate(request.error);
  }

  bool progress(const auto& /*group*/) const { return ucp_worker_progress(worker) != 0; }

 private:
  static void on_completion(void* handle, ucs_status_t status, void* user_data) {
    auto& request = *static_cast<Request*>(user_data);
    if (status == UCS_OK) {
      --request.unfinished;
    } else if (request.error == UCS_OK) {
      request.error = status;
    }
    ucp_request_free(handle);
  }

  // UCP reads only the fields in the mask; clearing the rest would cost every operation.
  static void report_to(Request& request, ucp_request_param_t& parameters) {
    parameters.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;
    parameters.cb.send = on_completion;
    parameters.user_data = &request;
  }

  Status store(const void* from, std::uint64_t bytes, std::uint64_t offset,
               Request& request) const {
    ucp_request_param_t parameters;
    report_to(request, parameters);
    return track(ucp_put_nbx(endpoint, from, bytes, remote + offset, key, &parameters), request);
  }

  Status track(ucs_status_ptr_t outcome, Request& request) const {
    if (outcome == nullptr) [[likely]] {
      return Status::ok;
    }
    if (UCS_PTR_IS_ERR(outcome)) return translate(UCS_PTR_STATUS(outcome));
    ++request.unfinished;
    return Status::ok;
  }

  Status translate(ucs_status_t status) const {
    if (status == UCS_OK) return Status::ok;
    *error = status;
    return Status::transport_error;
  }
};

}  // namespace perftest::ucp
