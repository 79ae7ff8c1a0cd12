#include "transport/mpi/communicator.h"

#include <algorithm>
#include <array>
#include <thread>

#include "transport/mpi/connection.h"

namespace perftest::mpi {
namespace {

int attend_until_done(MPI_Request& request, control::MpiJob& job) {
  for (int done = 0;; std::this_thread::yield()) {
    const int code = MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (code != MPI_SUCCESS || done != 0) return code;
    job.attend();
  }
}

// As barrier_on(), for two ranks that have no communicator yet.
void meet_peer(int peer, control::MpiJob& job) {
  constexpr int kMeetingTag = 4;
  std::array<MPI_Request, 2> requests{};
  require(MPI_Irecv(nullptr, 0, MPI_BYTE, peer, kMeetingTag, MPI_COMM_WORLD, &requests.front()),
          "wait for the peer");
  require(MPI_Isend(nullptr, 0, MPI_BYTE, peer, kMeetingTag, MPI_COMM_WORLD, &requests.back()),
          "wait for the peer");
  for (MPI_Request& request : requests)
    require(attend_until_done(request, job), "wait for the peer");
}

}  // namespace

int barrier_on(MPI_Comm communicator, control::MpiJob& job) {
  if (!job.is_carrying()) return MPI_Barrier(communicator);
  MPI_Request request = MPI_REQUEST_NULL;
  const int code = MPI_Ibarrier(communicator, &request);
  return code == MPI_SUCCESS ? attend_until_done(request, job) : code;
}

Communicator::Communicator(const device::ConnectionConfig& config) : job_(*config.job) {
  const auto library = job_.lock();
  if (config.peer_is_thread) {
    require(MPI_Comm_dup(MPI_COMM_SELF, &pair_), "make a communicator");
  } else {
    if (job_.is_carrying()) meet_peer(config.peer_rank, job_);
    // Only its members take part in this, so the other ranks sleep on.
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
