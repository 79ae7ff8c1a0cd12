// One rank's share of a test that all ranks run at once.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/spec.h"
#include "device/connection.h"
#include "device/reports.h"

namespace perftest::device {

// All that a workload is made from. What it refers to outlives it.
struct WorkloadConfig {
  const Spec& spec;
  int ranks;
  gpu::Runtime* runtime;    // of needs.device
  ConnectionConfig config;  // its `senders` are the host threads
};

// Work calls this every few milliseconds, which shows that it is moving, and gives up on false.
using GoOn = std::function<bool()>;

// Each of the rank's pinned threads calls the members that take a thread.
class ThreadedWork {
 public:
  ThreadedWork() = default;
  ThreadedWork(const ThreadedWork&) = delete;
  ThreadedWork& operator=(const ThreadedWork&) = delete;
  virtual ~ThreadedWork() = default;

  virtual Address address() const { return {}; }
  virtual void connect(const std::vector<Address>& /*by_rank*/) {}

  virtual void reset(std::uint32_t thread, const GoOn& go_on) = 0;
  virtual void run(std::uint32_t thread, const kernel::Stretch& stretch, const GoOn& go_on) = 0;
  // Throws unless memory holds what `iterations` since the reset should have left.
  virtual void check(std::uint32_t thread, std::uint64_t iterations, const GoOn& go_on) = 0;

  // Of the latest stretch, if the host's clock is not the one that counts.
  virtual std::optional<Seconds> own_time() const { return std::nullopt; }
  // Since the reset, if it takes any.
  virtual std::optional<Samples> samples() const { return std::nullopt; }
  virtual std::string path() const = 0;
};

using MakeThreadedWork = std::function<std::unique_ptr<ThreadedWork>(const WorkloadConfig&)>;

}  // namespace perftest::device
