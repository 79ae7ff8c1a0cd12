// Preloaded into an MPI job, it makes the rank that $DELAY_RANK names misbehave in its calls,
// as $DELAY_HOW says:
//   sleep  2 ms in each MPI_Allreduce, before the real call
//   after  the same, after the real call
//   late   spins for 100 ms after each MPI_Barrier
//   spoil  flips byte 5 of the result in each MPI_Allreduce
//   stop   stops the process in its 50th MPI_Allreduce
//   die    is killed there
//   reply  sleeps for 2 ms in each MPI_Win_flush, and in each MPI_Isend of no bytes
#include <mpi.h>

#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <thread>

namespace {

using namespace std::chrono_literals;

bool must(const std::string& how) {
  static const std::string own = [] {
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char* chosen = std::getenv("DELAY_RANK");
    const char* action = std::getenv("DELAY_HOW");
    return chosen != nullptr && action != nullptr && std::to_string(rank) == chosen ? action : "";
  }();
  return own == how;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): MPI's names
extern "C" int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                             MPI_Op op, MPI_Comm comm) {
  static int calls = 0;
  if (++calls == 50 && must("stop")) std::raise(SIGSTOP);
  if (calls == 50 && must("die")) std::raise(SIGKILL);
  if (must("sleep")) std::this_thread::sleep_for(2ms);
  const int code = PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
  if (must("after")) std::this_thread::sleep_for(2ms);
  if (must("spoil")) static_cast<std::byte*>(recvbuf)[5] ^= std::byte{1};
  return code;
}

extern "C" int MPI_Barrier(MPI_Comm comm) {
  const int code = PMPI_Barrier(comm);
  const auto end = std::chrono::steady_clock::now() + 100ms;
  while (must("late") && std::chrono::steady_clock::now() < end) {
  }
  return code;
}

extern "C" int MPI_Win_flush(int rank, MPI_Win win) {
  if (must("reply")) std::this_thread::sleep_for(2ms);
  return PMPI_Win_flush(rank, win);
}

extern "C" int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                         MPI_Comm comm, MPI_Request* request) {
  if (count == 0 && must("reply")) std::this_thread::sleep_for(2ms);
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
// NOLINTEND(readability-identifier-naming)
