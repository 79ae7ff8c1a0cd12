// Preloaded into an MPI job, it spoils the hundredth message of 777 bytes that a rank sends, and
// says at the end whether any message is still waiting for a receive.
#include <mpi.h>

#include <array>
#include <cstdio>

// NOLINTBEGIN(readability-identifier-naming): MPI's names
extern "C" int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                         MPI_Comm comm, MPI_Request* request) {
  static constexpr std::array<char, 777> kZeros{};
  static int sent = 0;
  const bool spoils = count == kZeros.size() && ++sent == 100;
  return PMPI_Isend(spoils ? kZeros.data() : buf, count, datatype, dest, tag, comm, request);
}

extern "C" int MPI_Finalize() {
  // Set-up messages have tag 1, and a beat may be the last of them.
  int waiting = 0;
  for (int tag = 2; tag < 100 && waiting == 0; ++tag) {
    PMPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &waiting, MPI_STATUS_IGNORE);
  }
  std::fputs(waiting != 0 ? "a message is waiting\n" : "the queue is empty\n", stderr);
  return PMPI_Finalize();
}
// NOLINTEND(readability-identifier-naming)
