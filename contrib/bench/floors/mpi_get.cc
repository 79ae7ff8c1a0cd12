// Prints the time, in microseconds, of an 8-byte get and its flush from another rank's MPI window.
// Each get ends before the next one starts, and the clock is read between them. perftest does the
// same where a get takes over 500 ns, so this is no floor for a quicker one.
#include <mpi.h>

#include "floor.h"

namespace {

// The cheapest way to do both. Other processors get the stricter floor of a loop without them.
void end_sample() {
#if defined(__x86_64__)
  asm volatile("lfence; rdtsc" ::: "rax", "rdx", "memory");
#endif
}

}  // namespace

int main(int argc, char** argv) {
  using namespace floors;
  require(argc == 2, "usage: mpirun -np 2 mpi_get ITERATIONS");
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
  std::uint64_t word = 0;
  const auto get = [&](std::uint64_t count) {
    for (; count > 0; --count) {
      MPI_Get(&word, sizeof word, MPI_BYTE, 1, 0, sizeof word, MPI_BYTE, window);
      MPI_Win_flush_local(1, window);
      end_sample();
    }
  };
  for_each_figure([&] {
    if (rank == 0) print(1e6 * seconds_each(number(argv[1]), get));
    // The target serves the gets while it waits here.
    MPI_Barrier(MPI_COMM_WORLD);
  });
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  MPI_Finalize();
}
