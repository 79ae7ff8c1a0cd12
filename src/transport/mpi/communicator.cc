#include "transport/mpi/communicator.h"

#include <algorithm>
#include <array>

#include "transport/mpi/connection.h"

namespace perftest::mpi {

Communicator::Communicator(const device::ConnectionConfig& config) : job_(*config.job) {
  const auto library = job_.lock();
  if (config.peer_is_thread) {
    require(MPI_Comm_dup(MPI_COMM_SELF, &pair_), "make a communicator");
  } else {
    // Only the new communicator's members take part in this call, so the other ranks can stay idle.
    constexpr int kTag = 2;
    const std::array members{std::min(config.rank, config.peer_rank),
                             std::max(config.rank, config.peer_rank)};
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group two = MPI_GROUP_NULL;
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Group_incl(all, 2, members.data(), &two);
    const int code = MPI_Comm_create_group(MPI_COMM_WORLD, two, kTag, &pair_);
    MPI_Group_free(&two);
    MPI_Group_free(&all);
    require(code, "make a communicator");
  }
  MPI_Comm_set_errhandler(pair_, MPI_ERRORS_RETURN);
}

Communicator::~Communicator() {
  const auto library = job_.lock();
  MPI_Comm_free(&pair_);
}

}  // namespace perftest::mpi
