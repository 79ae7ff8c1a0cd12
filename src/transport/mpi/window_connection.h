// The host half of mpi's one-sided tests: a window that MPI allocates, in one passive-target epoch.
// If either rank has GPU memory, that window holds only the signal words, and a second the regions.
#pragma once

#include <optional>

#include "device/region.h"
#include "transport/mpi/communicator.h"
#include "transport/mpi/window_port.h"

namespace perftest::mpi {

class WindowConnection final : public ConnectionBase {
 public:
  static constexpr Commands kCommands = kOneSided;

  explicit WindowConnection(const device::ConnectionConfig& config);
  ~WindowConnection() override;

  std::byte* memory() const override { return region_ ? region_->data() : start_; }
  std::byte* signals() const override { return start_; }
  device::Address address() const override;
  void connect(const device::Address& peer) override;
  Path path() const override;
  bool hides_progress() const override { return hides_progress_; }

  WindowPort port(std::uint32_t sender);

 private:
  struct alignas(kernel::kLineBytes) Flushes {
    std::uint64_t count = 0;
  };

  void make_region_window();
  Completion completion() const;
  int peer_in_pair() const { return config().peer_rank > config().rank ? 1 : 0; }

  // Allocated first, since a failure to do so must not leave the peer inside a collective call.
  std::optional<device::Region> region_;
  Communicator pair_;
  transport::LibraryProgress progress_;
  MPI_Win window_ = MPI_WIN_NULL;
  MPI_Win peers_window_ = MPI_WIN_NULL;
  MPI_Win region_window_ = MPI_WIN_NULL;
  MPI_Win peers_region_window_ = MPI_WIN_NULL;
  std::byte* start_ = nullptr;
  MPI_Aint padding_ = 0;
  MPI_Aint peers_padding_ = 0;
  std::string peers_shared_object_;  // that holds the peer's part of the window, if any
  bool hides_progress_ = true;
  std::vector<Flushes> flushes_;
};

}  // namespace perftest::mpi
