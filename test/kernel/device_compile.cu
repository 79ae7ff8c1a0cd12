// Instantiates every kernel at every level for a GPU, so that nvcc and hipcc check src/kernel/.
// It is compiled and never run.
#if defined(__HIPCC__)
#include <hip/hip_runtime.h>
#endif

#include "kernel/dispatch.h"
#include "kernel/run_stretch.h"

namespace perftest::test {

using kernel::Status;
using kernel::Transfer;

template <Level kLevel>
struct DeviceGroup {
  __device__ unsigned lanes() const {
    return kLevel == Level::thread ? 1U
           : kLevel == Level::warp ? static_cast<unsigned>(warpSize)
                                   : static_cast<unsigned>(blockDim.x);
  }
  __device__ unsigned lane() const { return threadIdx.x % lanes(); }
  __device__ bool leads() const { return lane() == 0; }

  __device__ std::uint64_t share(std::uint64_t value) const {
    if constexpr (kLevel == Level::warp) {
#if defined(__HIPCC__)
      return __shfl(value, 0);
#else
      return __shfl_sync(~0U, value, 0);
#endif
    } else if constexpr (kLevel == Level::block) {
      __shared__ std::uint64_t shared;
      __syncthreads();
      if (leads()) shared = value;
      __syncthreads();
      return shared;
    } else {
      return value;
    }
  }

  __device__ std::uint64_t first_difference(const std::byte* left, const std::byte* right,
                                            std::uint64_t bytes) const {
    std::uint64_t same = 0;
    while (leads() && same < bytes && left[same] == right[same]) ++same;
    return share(same);
  }

  __device__ std::uint64_t now() const { return static_cast<std::uint64_t>(clock64()); }
  __device__ void settle() const { __threadfence(); }
  __device__ void yield() const {}

  template <class Word>
  __device__ Word load(const Word* word) const {
    return *static_cast<const volatile Word*>(word);
  }
  __device__ void store(std::uint64_t* word, std::uint64_t value) const {
    *static_cast<volatile std::uint64_t*>(word) = value;
  }
  __device__ void add(std::uint64_t* word, std::uint64_t value) const {
    atomicAdd(reinterpret_cast<unsigned long long*>(word), value);
  }
};

struct DevicePort {
  struct Request {};

  std::byte* local;
  std::byte* remote;

  template <class G>
  __device__ Status copy(const G& group, std::byte* to, const std::byte* from,
                         std::uint64_t bytes) const {
    for (std::uint64_t i = group.lane(); i < bytes; i += group.lanes()) to[i] = from[i];
    return fence(group);
  }
  template <class G>
  __device__ Status put(const G& group, Transfer transfer, Request&, bool) const {
    return copy(group, remote + transfer.remote, local + transfer.local, transfer.bytes);
  }
  template <class G>
  __device__ Status get(const G& group, Transfer transfer, Request&, bool) const {
    return copy(group, local + transfer.local, remote + transfer.remote, transfer.bytes);
  }
  template <class G>
  __device__ Status put_flagged(const G& group, Transfer transfer, Request& request) const {
    return put(group, transfer, request, true);
  }
  template <class G>
  __device__ Status signal(const G& group, std::uint64_t offset, std::uint64_t value,
                           Request&) const {
    if (group.leads()) group.store(reinterpret_cast<std::uint64_t*>(remote + offset), value);
    return Status::ok;
  }
  template <class G>
  __device__ Status fence(const G& group) const {
    __threadfence_system();
    return static_cast<Status>(group.share(static_cast<std::uint64_t>(Status::ok)));
  }
  template <class G>
  __device__ Status flush(const G& group, Request&) const {
    return fence(group);
  }
  template <class G>
  __device__ Status test(const G&, Request&) const {
    return Status::ok;
  }
  template <class G>
  __device__ bool progress(const G&) const {
    return false;
  }
};

template <Level kLevel, Command kCommand>
__global__ void run(DevicePort port, kernel::Job job, DevicePort::Request* requests,
                    Status* status) {
  *status = kernel::run_stretch<kCommand>(DeviceGroup<kLevel>{}, port, job, requests);
}

void launch(Level level, Command command, DevicePort port, const kernel::Job& job,
            DevicePort::Request* requests, Status* status) {
  PERF_SWITCH_LEVEL(level, kLevel,
                    PERF_SWITCH_CMD(command, kCommand,
                                    run<kLevel, kCommand><<<1, 64>>>(port, job, requests, status)));
}

}  // namespace perftest::test
