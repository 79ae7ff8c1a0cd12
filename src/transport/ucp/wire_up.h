// Waiting for UCX's handshake, without which a device memory list cannot be made.
#pragma once

#include <ucs/type/status.h>

#include <chrono>
#include <functional>
#include <thread>

namespace perftest::ucp {

// Repeats `attempt`, with `progress` in between, for as long as it is UCS_ERR_NOT_CONNECTED and
// `patience` lasts. Returns its last answer.
inline ucs_status_t retry_until_connected(const std::function<ucs_status_t()>& attempt,
                                          const std::function<void()>& progress,
                                          std::chrono::nanoseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (;;) {
    const ucs_status_t status = attempt();
    if (status != UCS_ERR_NOT_CONNECTED || std::chrono::steady_clock::now() >= deadline)
      return status;
    progress();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

}  // namespace perftest::ucp
