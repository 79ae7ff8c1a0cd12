// Prints the messages a second of a stream of sends or puts from rank 0 to rank 1.
//
// In a sliding stream each message has a request, and a new message starts as soon as the oldest of
// the window is complete. A confirmed stream posts a whole window and then waits until the target
// has all of it, which is how the OSU benchmarks define bandwidth.
#include <mpi.h>

#include <string_view>
#include <vector>

#include "floor.h"

namespace {

struct Stream {
  int rank = 0;
  int bytes = 0;
  char* buffer = nullptr;  // has room for each message of a window
  MPI_Win window = MPI_WIN_NULL;
  std::vector<MPI_Request> requests;

  int window_size() const { return static_cast<int>(requests.size()); }

  void await_all() { MPI_Waitall(window_size(), requests.data(), MPI_STATUSES_IGNORE); }

  void post_message(MPI_Request& request) const {
    if (rank == 0) {
      MPI_Isend(buffer, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
    } else {
      MPI_Irecv(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
    }
  }

  void await_reply() const {
    if (rank == 0) {
      MPI_Recv(nullptr, 0, MPI_BYTE, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
      MPI_Send(nullptr, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
    }
  }
};

void sliding_sends(Stream& stream, std::uint64_t windows) {
  for (; windows > 0; --windows) {
    for (MPI_Request& request : stream.requests) {
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      stream.post_message(request);
    }
  }
  stream.await_all();
  stream.await_reply();
}

void confirmed_sends(Stream& stream, std::uint64_t windows) {
  for (; windows > 0; --windows) {
    for (MPI_Request& request : stream.requests) stream.post_message(request);
    stream.await_all();
    stream.await_reply();
  }
}

void sliding_puts(Stream& stream, std::uint64_t windows) {
  for (; windows > 0; --windows) {
    for (MPI_Request& request : stream.requests) {
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      MPI_Rput(stream.buffer, stream.bytes, MPI_BYTE, 1, 0, stream.bytes, MPI_BYTE, stream.window,
               &request);
    }
  }
  stream.await_all();
  MPI_Win_flush(1, stream.window);
}

void confirmed_puts(Stream& stream, std::uint64_t windows) {
  const MPI_Aint end = MPI_Aint{stream.window_size()} * stream.bytes;
  for (; windows > 0; --windows) {
    for (MPI_Aint offset = 0; offset < end; offset += stream.bytes) {
      MPI_Put(stream.buffer + offset, stream.bytes, MPI_BYTE, 1, offset, stream.bytes, MPI_BYTE,
              stream.window);
    }
    MPI_Win_flush(1, stream.window);
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace floors;
  require(argc == 6,
          "usage: mpirun -np 2 mpi_stream send|put sliding|confirmed BYTES WINDOW WINDOWS");
  const bool puts = std::string_view(argv[1]) == "put";
  const bool slides = std::string_view(argv[2]) == "sliding";
  const std::uint64_t bytes = number(argv[3]);
  const std::uint64_t window_size = number(argv[4]);
  MPI_Init(nullptr, nullptr);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  require(ranks == 2, "this takes two ranks");

  Stream stream{.bytes = static_cast<int>(bytes),
                .buffer = static_cast<char*>(map(bytes * window_size, MAP_PRIVATE)),
                .requests = std::vector<MPI_Request>(window_size, MPI_REQUEST_NULL)};
  MPI_Comm_rank(MPI_COMM_WORLD, &stream.rank);
  if (puts) {
    void* memory = nullptr;
    MPI_Win_allocate(static_cast<MPI_Aint>(bytes * window_size), 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                     &memory, &stream.window);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, stream.window);
  }
  const auto put_loop = slides ? sliding_puts : confirmed_puts;
  const auto send_loop = slides ? sliding_sends : confirmed_sends;
  for_each_figure([&] {
    if (stream.rank == 0 || !puts) {
      const double seconds = seconds_each(number(argv[5]), [&](std::uint64_t windows) {
        (puts ? put_loop : send_loop)(stream, windows);
      });
      if (stream.rank == 0) print(static_cast<double>(window_size) / seconds);
    }
    // The target serves the puts while it waits here.
    MPI_Barrier(MPI_COMM_WORLD);
  });
  if (puts) {
    MPI_Win_unlock_all(stream.window);
    MPI_Win_free(&stream.window);
  }
  MPI_Finalize();
}
