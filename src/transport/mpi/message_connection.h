// The host half of mpi's two-sided tests.
#pragma once

#include "control/mpi.h"
#include "device/region.h"
#include "transport/mpi/message_port.h"

namespace perftest::mpi {

// This connection uses MPI_COMM_WORLD. While Open MPI 4 has any other communicator, its progress
// polls one more component, which adds a tenth to its latency. Each row receives on tags of its own
// instead, so that no receive can match what a failed row has left behind.
class MessageConnection final : public ConnectionBase {
 public:
  static constexpr Commands kCommands = kTagged;

  explicit MessageConnection(const device::ConnectionConfig& config)
      : ConnectionBase(config),
        region_(config.device, config.memory, config.local_bytes),
        own_tags_(config.job->take_tags(kSenderTags * static_cast<int>(config.senders))) {}

  // After a failure, MPI may still have operations on the region.
  ~MessageConnection() override {
    const auto library = config().job->lock();
    for (MPI_Request& handle : handles()) {
      int done = 0;
      if (handle != MPI_REQUEST_NULL) MPI_Test(&handle, &done, MPI_STATUS_IGNORE);
      if (handle == MPI_REQUEST_NULL) continue;
      abandon(handle);
      region_.abandon();
    }
    set_aside_unreceived();
  }

  std::byte* memory() const override { return region_.data(); }
  device::Address address() const override { return {std::to_string(own_tags_)}; }
  void connect(const device::Address& peer) override { peers_tags_ = std::stoi(peer.at(0)); }
  Path path() const override {
    return {.description = describe("send and receive"), .hides_lanes = true};
  }

  MessagePort port(std::uint32_t sender) {
    const int tag = kSenderTags * static_cast<int>(sender);
    return {base_of(sender, MPI_COMM_WORLD, config().peer_rank),
            memory(),
            peers_tags_ + tag,
            own_tags_ + tag,
            config().pattern == Pattern::ping_pong,
            config().tuning.confirms_window,
            config().is_paced && config().pattern == Pattern::stream};
  }

 private:
  static constexpr int kSenderTags = 2;

  // Every later receive would walk past what a failed row has left in MPI's queue, and take many
  // times as long. A matching probe takes a message out of it, and waits for none of its data.
  void set_aside_unreceived() const {
    for (int tag = 0; tag < kSenderTags * static_cast<int>(config().senders); ++tag) {
      MPI_Message message = MPI_MESSAGE_NULL;
      while (control::probe_twice([&](int& found) {
        MPI_Improbe(config().peer_rank, own_tags_ + tag, MPI_COMM_WORLD, &found, &message,
                    MPI_STATUS_IGNORE);
      })) {
      }
    }
  }

  device::Region region_;
  int own_tags_;
  int peers_tags_ = 0;
};

}  // namespace perftest::mpi
