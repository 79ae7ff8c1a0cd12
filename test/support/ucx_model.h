// UCX's device API as it is documented to behave, for LanePlatform.
//
// On rc_gda nothing moves before a doorbell, a completion covers its own channel only, and other
// channels move late. On cuda_ipc the lanes copy with no fence, and an
// increment overtakes them. Every lane of the level must make each call, with the same arguments.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <set>
#include <string>

#include "device/registry.h"
#include "kernel/port.h"

namespace perftest::test {

struct UcxModel {
  bool mapped = false;  // cuda_ipc; else rc_gda
  bool fails = false;   // completions of data report an error

  std::atomic<std::uint64_t> delivered_bytes{0};
  std::atomic<std::uint64_t> puts{0};
  std::atomic<std::uint64_t> puts_with_request{0};
  std::atomic<std::uint64_t> undelivered{0};

  void breach(const std::string& rule);
  std::mutex mutex;
  std::set<std::string> breaches;
  std::set<std::uint32_t> channels_used;
};

struct UcxModelApi {
  using Status = kernel::Status;

  struct Request {
    void* list = nullptr;  // null until a call has filled it
    std::uint32_t channel = 0;
    std::uint64_t position = 0;
    std::uint32_t polls = 0;
  };

  static constexpr std::uint64_t kRings = 1;

  template <Level kLevel>
  static Status put(void* local, void* remote, kernel::Transfer transfer, std::uint32_t channel,
                    std::uint64_t flags, Request* request) {
    return post(kLevel, local, remote, transfer, channel, flags, request, false);
  }
  template <Level kLevel>
  static Status increment(void* remote, kernel::Count count, std::uint32_t channel,
                          std::uint64_t flags, Request* request) {
    return post(kLevel, nullptr, remote, {0, count.remote, count.step}, channel, flags, request,
                true);
  }
  static Status progress(Request* request);
  static std::byte* pointer(void* remote);

 private:
  static Status post(Level level, void* local, void* remote, kernel::Transfer transfer,
                     std::uint32_t channel, std::uint64_t flags, Request* request, bool increments);
};

// Replaces the GPU routes of ucp and ibgda with ones over the model.
void use_ucx_model(device::Registry& registry, UcxModel& model);

}  // namespace perftest::test
