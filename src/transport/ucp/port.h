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

  struct Remote {
    std::uint64_t start;
    ucp_rkey_h key;
  };

  ucp_worker_h worker;
  ucp_ep_h endpoint;
  std::byte* local;
  ucs_memory_type_t local_type;
  Remote data;
  Remote signals;
  ucs_status_t* error;
  bool shared;  // operations of several senders go through it

  Status put(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    ucp_request_param_t parameters;
    describe(parameters, request, local_type);
    return track(ucp_put_nbx(endpoint, local + transfer.local, transfer.bytes,
                             data.start + transfer.remote, data.key, &parameters),
                 request);
  }

  Status get(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    ucp_request_param_t parameters;
    describe(parameters, request, local_type);
    return track(ucp_get_nbx(endpoint, local + transfer.local, transfer.bytes,
                             data.start + transfer.remote, data.key, &parameters),
                 request);
  }

  Status put_flagged(const auto& group, Transfer transfer, Request& request) const {
    return put(group, transfer, request, true);
  }

  Status signal(const auto& /*group*/, kernel::Count count, Request& request) const {
    request.signal_value = count.value;
    ucp_request_param_t parameters;
    describe(parameters, request, UCS_MEMORY_TYPE_HOST);
    return track(ucp_put_nbx(endpoint, &request.signal_value, sizeof count.value,
                             signals.start + count.remote, signals.key, &parameters),
                 request);
  }

  // Counters go up by one.
  Status increment(const auto& /*group*/, kernel::Count count, Request& request,
                   bool /*closes*/) const {
    static constexpr std::uint64_t kOne = 1;
    ucp_request_param_t parameters;
    describe(parameters, request, UCS_MEMORY_TYPE_HOST);
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
    parameters.datatype = ucp_dt_make_contig(sizeof kOne);
    return track(ucp_atomic_op_nbx(endpoint, UCP_ATOMIC_OP_ADD, &kOne, 1,
                                   signals.start + count.remote, signals.key, &parameters),
                 request);
  }

  Status fence(const auto& /*group*/) const { return translate(ucp_worker_fence(worker)); }

  Status flush(const auto& /*group*/, Request& request) const {
    ucp_request_param_t parameters;
    describe(parameters, request, UCS_MEMORY_TYPE_HOST);
    // A worker's flush is the quicker, but waits for later operations too, and so could starve.
    return track(shared ? ucp_ep_flush_nbx(endpoint, &parameters)
                        : ucp_worker_flush_nbx(worker, &parameters),
                 request);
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
  static void describe(ucp_request_param_t& parameters, Request& request, ucs_memory_type_t type) {
    parameters.op_attr_mask =
        UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_MEMORY_TYPE;
    parameters.cb.send = on_completion;
    parameters.user_data = &request;
    parameters.memory_type = type;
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
