// A communicator of a row's two ranks, the lower first, or of this rank alone if its peer is a
// thread.
#pragma once

#include <mpi.h>

#include "device/connection.h"

namespace perftest::mpi {

// As MPI_Barrier. Where MPI carries the control channel, this must come before any collective call
// that blocks, since another rank may still wait for a frame that this one has yet to send.
int barrier_on(MPI_Comm communicator, control::MpiJob& job);

class Communicator {
 public:
  explicit Communicator(const device::ConnectionConfig& config);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  MPI_Comm get() const { return pair_; }

 private:
  control::MpiJob& job_;
  MPI_Comm pair_ = MPI_COMM_NULL;
};

}  // namespace perftest::mpi
