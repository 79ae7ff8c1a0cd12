// The host half of shmem: each rank's region is the start of the same symmetric memory.
#pragma once

#include <vector>

#include "backend/connection.h"
#include "transport/shmem/port.h"

namespace perftest::shmem {

class Connection final : public backend::Connection {
 public:
  static constexpr Commands kCommands = kOneSided;

  // Throws Unavailable, naming what to raise, if the region does not fit.
  explicit Connection(const backend::Needs& needs);

  std::byte* memory() const override { return local_; }
  backend::Address address() const override { return {}; }
  void connect(const backend::Address& peer) override;
  bootstrap::MpiJob::Claim enter() override { return needs_.job->enter(); }
  backend::Path path() const override;

  Port port(std::uint32_t sender);

 private:
  struct alignas(kernel::kLineBytes) Quiets {
    std::uint64_t count = 0;
  };

  backend::Needs needs_;
  std::byte* local_ = nullptr;
  std::byte* remote_ = nullptr;
  bool mapped_ = false;
  std::vector<Quiets> quiets_;
};

}  // namespace perftest::shmem
