#include "transport/mpi/communicator.h"

#include <algorithm>
#include <array>
#include <thread>

#include "transport/mpi/connection.h"

namespace perftest::mpi {

namespace {

// The calls that make a communicator and a window cannot be given up. Over a dead link they would
// cost this rank its worker, and with that MPI, so the link is tried first in a way that can be.
void await_word_from_peer(const device::ConnectionConfig& config) {
  constexpr int kTag = 4;
  std::array<MPI_Request, 2> requests{};
  require(MPI_Irecv(nullptr, 0, MPI_BYTE, config.peer_rank, kTag, MPI_COMM_WORLD, requests.data()),
          "reach the peer");
  require(MPI_Isend(nullptr, 0, MPI_BYTE, config.peer_rank, kTag, MPI_COMM_WORLD, &requests[1]),
          "reach the peer");
  try {
    for (int done = 0; done == 0; std::this_thread::yield()) {
      config.job->attend();
      config.throw_if_stopped();
      require(MPI_Testall(2, requests.data(), &done, MPI_STATUSES_IGNORE), "reach the peer");
    }
  } catch (...) {
    for (MPI_Request& request : requests) abandon(request);
    throw;
  }
}

}  // namespace

int barrier_on(MPI_Comm communicator, control::MpiJob& job) {
  if (!job.is_carrying()) return MPI_Barrier(communicator);
  MPI_Request request = MPI_REQUEST_NULL;
  int code = MPI_Ibarrier(communicator, &request);
  for (int done = 0; code == MPI_SUCCESS && done == 0; std::this_thread::yield()) {
    job.attend();
    code = MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  return code;
}

Communicator::Communicator(const device::ConnectionConfig& config) : job_(*config.job) {
  const auto library = job_.lock();
  if (config.peer_is_thread) {
    require(MPI_Comm_dup(MPI_COMM_SELF, &pair_), "make a communicator");
  } else {
    await_word_from_peer(config);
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
