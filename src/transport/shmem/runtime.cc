#include "transport/shmem/runtime.h"

#include <shmem.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "core/units.h"
#include "host/describe.h"

namespace perftest::shmem {

// Open MPI 4 unloads its memory hooks while UCX's are chained to them, and crashes as it ends.
void prepare_environment() { ::setenv("OMPI_MCA_memory", "^patcher", /*replace=*/0); }

std::uint64_t heap_bytes_for(std::uint64_t bytes) { return (bytes / kMiB + 16) * kMiB; }

void start(bootstrap::MpiJob& job, std::uint64_t bytes) {
  // The standard's name for the size, and the one that Open MPI 4 reads.
  const auto standard = host::environment_variable("SHMEM_SYMMETRIC_SIZE");
  if (!host::environment_variable("SMA_SYMMETRIC_SIZE")) {
    const std::string size = standard.value_or(std::to_string(heap_bytes_for(bytes)));
    ::setenv("SHMEM_SYMMETRIC_HEAP_SIZE", size.c_str(), /*replace=*/0);
  }

  // The level that MPI was started with.
  const int wanted = job.is_threaded() ? SHMEM_THREAD_MULTIPLE : SHMEM_THREAD_SINGLE;
  int provided = 0;
  if (shmem_init_thread(wanted, &provided) != 0) throw std::runtime_error("cannot start OpenSHMEM");
  job.finalise = shmem_finalize;
  if (provided < wanted) throw std::runtime_error("this OpenSHMEM lacks thread support");

  for (; bytes >= kPageBytes; bytes -= bytes / 8) {
    if (void* block = shmem_align(kPageBytes, bytes)) {
      job.symmetric_heap = {static_cast<std::byte*>(block), bytes};
      return;
    }
  }
}

}  // namespace perftest::shmem
