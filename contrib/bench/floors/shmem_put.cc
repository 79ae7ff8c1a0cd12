// Prints half the round trip, in microseconds, of an 8-byte put ping-pong between two OpenSHMEM
// PEs.
#include <shmem.h>

#include "floor.h"

int main(int argc, char** argv) {
  using namespace floors;
  require(argc == 2, "usage: mpirun -np 2 shmem_put ITERATIONS");
  shmem_init();
  require(shmem_n_pes() == 2, "this takes two PEs");
  const bool serves = shmem_my_pe() == 0;
  const int peer = serves ? 1 : 0;
  auto* word = static_cast<long*>(shmem_align(4096, 4096));
  require(word != nullptr, "cannot allocate symmetric memory");
  *word = 0;
  shmem_barrier_all();

  // Polling is quicker, but an unmapped peer's put lands only while the library is called.
  const bool mapped = shmem_ptr(word, peer) != nullptr;
  long turn = 0;
  const auto play = [&](std::uint64_t count) {
    for (; count > 0; --count) {
      ++turn;
      if (serves) shmem_long_p(word, turn, peer);
      if (!mapped) shmem_long_wait_until(word, SHMEM_CMP_EQ, turn);
      while (__atomic_load_n(word, __ATOMIC_ACQUIRE) != turn) {
      }
      if (!serves) shmem_long_p(word, turn, peer);
    }
  };
  for_each_figure([&] {
    const double seconds = seconds_each(number(argv[1]), play);
    if (serves) print(seconds * 1e6 / 2);
  });
  shmem_finalize();
}
