// Sizes and owns the proxy's queues.
#pragma once

#include <cstdint>

#include "device/connection.h"
#include "device/gpu/buffer.h"
#include "transport/proxy/queues.h"

namespace perftest::proxy {

class QueueMemory {
 public:
  // Throws Unavailable if the windows of all senders would need an unreasonable amount.
  explicit QueueMemory(const device::ConnectionConfig& config);

  const Queues& queues() const { return queues_; }
  std::uint64_t requests() const { return requests_; }

 private:
  Queues queues_{};
  std::uint64_t requests_ = 0;
  gpu::Buffer descriptors_;
  gpu::Buffer completions_;
  gpu::Buffer rings_;
  gpu::Buffer tickets_;
};

}  // namespace perftest::proxy
