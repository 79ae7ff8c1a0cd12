// Prints the time, in microseconds, of an MPI_Allreduce of floats or an MPI_Allgather of bytes, as
// the mean over ranks. Each call is timed alone and followed by a barrier, or 20 are timed
// together.
#include <mpi.h>

#include <string_view>

#include "floor.h"

int main(int argc, char** argv) {
  using namespace floors;
  require(argc == 5, "usage: mpirun mpi_collective allreduce|allgather BYTES ITERATIONS GROUP");
  const bool reduces = std::string_view(argv[1]) == "allreduce";
  const std::uint64_t bytes = number(argv[2]);
  const std::uint64_t iterations = number(argv[3]);
  const std::uint64_t group = number(argv[4]);
  require(group > 0 && iterations % group == 0, "the iterations are not whole groups");
  MPI_Init(nullptr, nullptr);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const void* source = map(bytes, MAP_PRIVATE);
  void* result = map(bytes * static_cast<std::uint64_t>(ranks), MAP_PRIVATE);

  const auto seconds_in = [&](std::uint64_t calls) {
    const auto count = static_cast<int>(reduces ? bytes / sizeof(float) : bytes);
    double seconds = 0;
    for (std::uint64_t done = 0; done < calls; done += group) {
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      for (std::uint64_t call = 0; call < group; ++call) {
        if (reduces) {
          MPI_Allreduce(source, result, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
        } else {
          MPI_Allgather(source, count, MPI_BYTE, result, count, MPI_BYTE, MPI_COMM_WORLD);
        }
      }
      seconds += MPI_Wtime() - start;
    }
    return seconds;
  };
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for_each_figure([&] {
    seconds_in(iterations / 10);
    const double own = seconds_in(iterations);
    double all = 0;
    MPI_Reduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) print(1e6 * all / ranks / static_cast<double>(iterations));
  });
  MPI_Finalize();
}
