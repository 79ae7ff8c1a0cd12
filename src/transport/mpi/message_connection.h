// The host half of mpi's two-sided tests.
#pragma once

#include "control/mpi.h"
#include "core/units.h"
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
        own_tags_(config.job->take_tags(kSenderTags * static_cast<int>(config.senders))),
        blocks_(may_block(config)) {}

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
            blocks_,
            config().tuning.confirms_window,
            config().is_paced && config().pattern == Pattern::stream};
  }

 private:
  static constexpr int kSenderTags = 2;

  // Each of Open MPI's calls that test a request has a memory fence, which adds up to a tenth to
  // the latency of a short message inside a host. MPI_Wait has none, but only the end of the worker
  // ends it, and the rank then has no MPI for later rows. So it serves only where the fence shows,
  // and where a missing message means that the job's only other rank has stopped.
  static bool may_block(const device::ConnectionConfig& row) {
    constexpr std::uint64_t kLongestShortMessage = 4 * kKiB;
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return kOpenMpiVersion > 0 && ranks == 2 && row.stays_in_shared_memory() &&
           !row.peer_is_thread && row.senders == 1 && row.operation_bytes <= kLongestShortMessage &&
           !row.must_poll && !row.job->is_carrying();
  }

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
  bool blocks_;
  int peers_tags_ = 0;
};

}  // namespace perftest::mpi
