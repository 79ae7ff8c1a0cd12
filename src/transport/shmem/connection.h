// The host half of shmem: each rank's region is the start of the same symmetric memory.
#pragma once

#include <vector>

#include "device/connection.h"
#include "transport/shmem/port.h"

namespace perftest::shmem {

class Connection final : public device::Connection {
 public:
  static constexpr Commands kCommands = kOneSided;

  // Throws Unavailable, naming what to raise, if the region does not fit.
  explicit Connection(const device::ConnectionConfig& config);

  std::byte* memory() const override { return local_; }
  device::Address address() const override { return {}; }
  void connect(const device::Address& peer) override;
  Path path() const override;
  // Atomics may go through the peer's library even where its memory is mapped.
  bool hides_progress() const override { return !mapped_ || config_.counts; }

  Port port(std::uint32_t sender);

 private:
  struct alignas(kernel::kLineBytes) Quiets {
    std::uint64_t count = 0;
  };

  device::ConnectionConfig config_;
  transport::LibraryProgress progress_;
  std::byte* local_ = nullptr;
  std::byte* remote_ = nullptr;
  bool mapped_ = false;
  std::vector<Quiets> quiets_;
};

}  // namespace perftest::shmem
