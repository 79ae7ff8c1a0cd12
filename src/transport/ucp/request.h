// A batch of UCP operations, as both of the host's ports count it.
#pragma once

#include <ucp/api/ucp.h>

#include <cstdint>

#include "kernel/portable.h"

namespace perftest::ucp {

// A UCP completion says nothing about earlier operations, so a batch counts its own.
struct Request {
  using Status = kernel::Status;

  std::uint32_t unfinished = 0;  // an operation that fails is never counted off
  ucs_status_t error = UCS_OK;
  // One-sided: the source of a signal, which must outlive the call. Two-sided: how many element
  // lists the batch has used.
  std::uint64_t scratch = 0;

  // Keeps the cause of a failure in `cause`.
  static Status translate(ucs_status_t status, ucs_status_t* cause) {
    if (status == UCS_OK) return Status::ok;
    *cause = status;
    return Status::transport_error;
  }

  static void on_completion(void* handle, ucs_status_t status, void* user_data) {
    static_cast<Request*>(user_data)->finish(status);
    ucp_request_free(handle);
  }

  template <class Details>
  static void on_receipt(void* handle, ucs_status_t status, Details /*details*/, void* user_data) {
    on_completion(handle, status, user_data);
  }

  void finish(ucs_status_t status) {
    if (status == UCS_OK) {
      --unfinished;
    } else if (error == UCS_OK) {
      error = status;
    }
  }

  // UCP reads only the fields in the mask; clearing the rest would cost every operation.
  void describe(ucp_request_param_t& parameters, ucs_memory_type_t type,
                ucp_mem_h registration = nullptr) {
    parameters.op_attr_mask =
        UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_MEMORY_TYPE;
    parameters.cb.send = on_completion;
    parameters.user_data = this;
    parameters.memory_type = type;
    if (registration != nullptr) [[unlikely]] {
      parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_MEMH;
      parameters.memh = registration;
    }
  }

  Status track(ucs_status_ptr_t outcome, ucs_status_t* cause) {
    if (outcome == nullptr) [[likely]] {
      return Status::ok;
    }
    if (UCS_PTR_IS_ERR(outcome)) return translate(UCS_PTR_STATUS(outcome), cause);
    ++unfinished;
    return Status::ok;
  }

  Status test(ucs_status_t* cause) const {
    if (unfinished == 0) return Status::ok;
    return error == UCS_OK ? Status::pending : translate(error, cause);
  }
};

}  // namespace perftest::ucp
