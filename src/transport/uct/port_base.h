// What UCT's two ports share: completions, element lists and the answers of its calls.
#pragma once

#include <uct/api/uct.h>

#include <cstring>
#include <span>

#include "device/connection.h"
#include "kernel/port.h"

namespace perftest::uct {

struct PortBase {
  using Status = kernel::Status;

  // UCT answers that it has no room, instead of queueing.
  static constexpr bool kRefuses = true;

  struct Request {
    uct_completion_t completion{[](uct_completion_t*) {}, 0, UCS_OK};
  };

  uct_worker_h worker;
  uct_ep_h endpoint;
  ucs_status_t* error;
  std::byte* local;
  uct_mem_h registration;
  DataLayout layout;
  const device::ConnectionConfig* config;
  uct_iov_t* list;  // room for a message's elements, which UCT reads during the call only

  Status test(const auto& /*group*/, Request& request) const {
    if (request.completion.status != UCS_OK) return translate(request.completion.status);
    return request.completion.count == 0 ? Status::ok : Status::pending;
  }

  bool progress(const auto& /*group*/) const { return uct_worker_progress(worker) != 0; }

  Status translate(ucs_status_t status) const {
    if (status == UCS_OK || status == UCS_INPROGRESS) [[likely]] {
      return Status::ok;
    }
    if (status == UCS_ERR_NO_RESOURCE) return Status::pending;
    *error = status;
    return Status::transport_error;
  }

  // Converts the answer of a call that returns the length that it has packed.
  Status translate_length(ssize_t length) const {
    return length >= 0 ? Status::ok : translate(static_cast<ucs_status_t>(length));
  }

  // `call` takes a completion, which it counts down later if it answers UCS_INPROGRESS.
  template <class Call>
  Status track(Request& request, Call call) const {
    ++request.completion.count;
    const ucs_status_t status = call(&request.completion);
    if (status != UCS_INPROGRESS) --request.completion.count;
    return translate(status);
  }

  // The argument is a std::span<const std::byte>.
  static std::size_t pack(void* destination, void* argument) {
    const auto& source = *static_cast<const std::span<const std::byte>*>(argument);
    std::memcpy(destination, source.data(), source.size());
    return source.size();
  }

  // Fills the list with a message's elements, and returns their number.
  std::size_t fill_list(std::byte* start, std::uint64_t bytes,
                        const std::vector<std::uint64_t>& starts) const {
    const std::size_t count = is_in(config->command, kPiecewise) ? 1 : config->lengths.size();
    for (std::size_t i = 0; i < count; ++i) {
      list[i] = {start + starts[i], count > 1 ? config->lengths[i] : bytes, registration, 0, 1};
    }
    return count;
  }
};

}  // namespace perftest::uct
