// The host half of mpi's two-sided tests.
#pragma once

#include "host/pages.h"
#include "transport/mpi/message_port.h"

namespace perftest::mpi {

class MessageConnection final : public Pairing {
 public:
  static constexpr Commands kCommands = kTagged;

  explicit MessageConnection(const backend::Needs& needs)
      : Pairing(needs), region_(needs.local_bytes), shared_(pair()) {}

  // After a failure, MPI may still have operations on the region.
  ~MessageConnection() override {
    const auto library = needs().job->claim();
    for (MPI_Request& handle : handles()) {
      int done = 0;
      if (handle != MPI_REQUEST_NULL) MPI_Test(&handle, &done, MPI_STATUS_IGNORE);
      if (handle == MPI_REQUEST_NULL) continue;
      MPI_Cancel(&handle);
      MPI_Request_free(&handle);
      region_.abandon();
    }
  }

  std::byte* memory() const override { return region_.data(); }
  backend::Address address() const override {
    return {needs().peer_is_thread ? pack(shared_) : ""};
  }

  // Two threads of one rank both use the initiator's communicator.
  void connect(const backend::Address& peer) override {
    if (needs().peer_is_thread && needs().role == Role::target)
      shared_ = unpack<MPI_Comm>(peer.at(0));
  }

  backend::Path path() const override { return {describe("send and receive")}; }

  MessagePort port(std::uint32_t sender) {
    const int tags = 4 * static_cast<int>(sender);
    const int own = needs().role == Role::initiator ? 0 : 2;
    MessagePort port{base_of(sender), memory(), tags + own, tags + 2 - own,
                     needs().pattern == Pattern::ping_pong};
    port.pair = shared_;
    return port;
  }

 private:
  host::Pages region_;
  MPI_Comm shared_;
};

}  // namespace perftest::mpi
