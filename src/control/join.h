// Setting up the control channel between the ranks that a launcher has started.
#pragma once

#include <functional>

#include "control/launcher.h"
#include "control/supervisor.h"

namespace perftest::control {

struct JoinResult {
  bool is_over_mpi = false;  // no other host could connect, so MPI carries the channel
};

// All ranks call this. They swap addresses and a secret through PMIx, or else through MPI, and
// connect to rank 0. On rank 0 each other rank is afterwards present or lost, and on those rank 0
// is. On those, `mpi_needs` is called only if MPI has to start now. Throws if the launcher is of no
// help.
JoinResult join_job(EventLoop& loop, Channel& channel, Supervisor& supervisor,
                    const Launcher& launcher, Duration timeout,
                    const std::function<MpiNeeds()>& mpi_needs);

// The few ranks that offer to relay for a rank that cannot reach rank 0.
std::vector<int> relays_among(int ranks);

}  // namespace perftest::control
