// The one-sided ucp port on a CPU: one UCX worker and endpoint, used by one thread at a time.
#pragma once

#include <ucp/api/ucp.h>

#include <cstddef>
#include <cstdint>

#include "kernel/port.h"
#include "transport/ucp/request.h"
#include "transport/ucp/request_sample.h"

namespace perftest::ucp {

struct Port {
  using Status = kernel::Status;
  using Transfer = kernel::Transfer;
  using Request = ucp::Request;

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
  ucp_mem_h registration;  // of the region, under -z
  bool shared;             // several senders post through this port
  RequestSample* sample;   // null unless this port is to find out the protocol

  Status put(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    ucp_request_param_t parameters;
    request.describe(parameters, local_type, registration);
    return track_measured(ucp_put_nbx(endpoint, local + transfer.local, transfer.bytes,
                                      data.start + transfer.remote, data.key, &parameters),
                          request);
  }

  Status put_burst(Transfer transfer, Request& request, std::uint32_t& left) const {
    ucp_request_param_t parameters;
    request.describe(parameters, local_type, registration);
    return track_measured(repeat_put(endpoint, local + transfer.local, transfer.bytes,
                                     {data.start + transfer.remote, data.key}, parameters, left),
                          request);
  }

  Status get(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    ucp_request_param_t parameters;
    request.describe(parameters, local_type, registration);
    return track_measured(ucp_get_nbx(endpoint, local + transfer.local, transfer.bytes,
                                      data.start + transfer.remote, data.key, &parameters),
                          request);
  }

  Status get_burst(const auto& group, Transfer transfer, Request& request,
                   std::uint32_t& left) const {
    ucp_request_param_t parameters;
    request.describe(parameters, local_type, registration);
    std::byte* const destination = local + transfer.local;
    const std::uint64_t source = data.start + transfer.remote;
    for (; left > 0; --left) {
      ucs_status_ptr_t outcome =
          ucp_get_nbx(endpoint, destination, transfer.bytes, source, data.key, &parameters);
      if (outcome != nullptr) [[unlikely]] {
        return track_measured(outcome, request);
      }
      group.settle();
    }
    return Status::ok;
  }

  Status put_flagged(const auto& group, Transfer transfer, Request& request) const {
    return put(group, transfer, request, true);
  }

  Status signal(const auto& /*group*/, kernel::Count count, Request& request) const {
    request.scratch = count.value;
    ucp_request_param_t parameters;
    request.describe(parameters, UCS_MEMORY_TYPE_HOST);
    return track(ucp_put_nbx(endpoint, &request.scratch, sizeof count.value,
                             signals.start + count.remote, signals.key, &parameters),
                 request);
  }

  // Counters go up by one.
  Status increment(const auto& /*group*/, kernel::Count count, Request& request,
                   bool /*closes*/) const {
    static constexpr std::uint64_t kOne = 1;
    ucp_request_param_t parameters;
    request.describe(parameters, UCS_MEMORY_TYPE_HOST);
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
    parameters.datatype = ucp_dt_make_contig(sizeof kOne);
    return track(ucp_atomic_op_nbx(endpoint, UCP_ATOMIC_OP_ADD, &kOne, 1,
                                   signals.start + count.remote, signals.key, &parameters),
                 request);
  }

  template <Command kCommand>
  Status atomic(const auto& /*group*/, kernel::Atomic atomic, Request& request,
                bool /*closes*/) const {
    constexpr ucp_atomic_op_t kOperation = kCommand == Command::cswap  ? UCP_ATOMIC_OP_CSWAP
                                           : kCommand == Command::swap ? UCP_ATOMIC_OP_SWAP
                                                                       : UCP_ATOMIC_OP_ADD;
    kernel::Operands& with = *atomic.operands;
    ucp_request_param_t parameters;
    request.describe(parameters, UCS_MEMORY_TYPE_HOST);
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
    parameters.datatype = ucp_dt_make_contig(atomic.bytes);
    if constexpr (kCommand != Command::add) {
      parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_REPLY_BUFFER;
      parameters.reply_buffer = &with.fetched;
    }
    // A compare-and-swap takes its new value from where its reply will go.
    if constexpr (kCommand == Command::cswap) with.fetched = with.value;
    return track_measured(
        ucp_atomic_op_nbx(endpoint, kOperation,
                          kCommand == Command::cswap ? &with.expected : &with.value, 1,
                          signals.start + atomic.remote, signals.key, &parameters),
        request);
  }

  Status fence(const auto& /*group*/) const {
    return Request::translate(ucp_worker_fence(worker), error);
  }

  Status flush(const auto& /*group*/, Request& request) const {
    ucp_request_param_t parameters;
    request.describe(parameters, UCS_MEMORY_TYPE_HOST);
    // Flushing the UCX worker is quicker than flushing the endpoint, but waits for later operations
    // too, and so could starve.
    return track(shared ? ucp_ep_flush_nbx(endpoint, &parameters)
                        : ucp_worker_flush_nbx(worker, &parameters),
                 request);
  }

  Status test(const auto& /*group*/, Request& request) const { return request.test(error); }

  bool progress(const auto& /*group*/) const { return ucp_worker_progress(worker) != 0; }

 private:
  // Counts `left` down for each put that finishes inside its call, and returns the last outcome.
  // A put through shared memory is so short that every instruction here shows in the rate. The loop
  // is therefore unrolled, and alone in its function, so that the count stays in a register.
  [[gnu::noinline]] static ucs_status_ptr_t repeat_put(ucp_ep_h to, const std::byte* source,
                                                       std::uint64_t bytes, Remote destination,
                                                       const ucp_request_param_t& parameters,
                                                       std::uint32_t& left) {
#pragma GCC unroll 4
    for (std::uint32_t count = left; count > 0; --count) {
      ucs_status_ptr_t outcome =
          ucp_put_nbx(to, source, bytes, destination.start, destination.key, &parameters);
      if (outcome != nullptr) [[unlikely]] {
        left = count;
        return outcome;
      }
    }
    left = 0;
    return nullptr;
  }

  Status track(ucs_status_ptr_t outcome, Request& request) const {
    return request.track(outcome, error);
  }

  // For the operations that the row measures, as against signals and flushes.
  Status track_measured(ucs_status_ptr_t outcome, Request& request) const {
    if (outcome != nullptr && sample != nullptr) sample->offer(outcome);
    return track(outcome, request);
  }
};

}  // namespace perftest::ucp
