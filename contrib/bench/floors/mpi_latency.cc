// Prints the time, in microseconds, of an 8-byte operation on another rank's MPI window, with its
// flush. Each operation ends before the next one starts, and the clock is read between them.
// perftest does the same where one takes over 500 ns, so this is no floor for a quicker one.
#include <mpi.h>

#include <string_view>

#include "floor.h"

int main(int argc, char** argv) {
  using namespace floors;
  const std::string_view operation = argc == 3 ? argv[1] : "";
  require(operation == "put" || operation == "get" || operation == "fadd",
          "usage: mpirun -np 2 mpi_latency put|get|fadd ITERATIONS");
  const std::uint64_t iterations = number(argv[2]);
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  require(ranks == 2, "this takes two ranks");

  void* memory = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_allocate(4096, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
  const std::uint64_t one = 1;
  std::uint64_t word = 0;
  const auto put = one_at_a_time<1>([&] {
    MPI_Put(&word, sizeof word, MPI_BYTE, 1, 0, sizeof word, MPI_BYTE, window);
    MPI_Win_flush(1, window);
  });
  const auto get = one_at_a_time<1>([&] {
    MPI_Get(&word, sizeof word, MPI_BYTE, 1, 0, sizeof word, MPI_BYTE, window);
    MPI_Win_flush_local(1, window);
  });
  const auto fetch_and_add = one_at_a_time<1>([&] {
    MPI_Fetch_and_op(&one, &word, MPI_UINT64_T, 1, 0, MPI_SUM, window);
    MPI_Win_flush_local(1, window);
  });
  for_each_figure([&] {
    if (rank == 0) {
      print(1e6 * (operation == "put"   ? seconds_each(iterations, put)
                   : operation == "get" ? seconds_each(iterations, get)
                                        : seconds_each(iterations, fetch_and_add)));
    }
    // The target serves the operations while it waits here.
    MPI_Barrier(MPI_COMM_WORLD);
  });
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  MPI_Finalize();
}
