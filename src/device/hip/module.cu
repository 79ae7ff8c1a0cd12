// The hip module: what HIP's runtime does differently from CUDA's.
#include <chrono>
#include <cmath>
#include <thread>

#include "device/gpu/native.h"

#define PERF_GPU(name) hip##name
#include "device/gpu/binding.h"

namespace perftest::gpu {
namespace {

using Seconds = std::chrono::duration<double>;
using std::chrono::steady_clock;

__global__ void read_wall_clock(std::uint64_t* ticks) { *ticks = NativePlatform::wall_ticks(); }

struct Reading {
  std::uint64_t ticks = 0;
  steady_clock::time_point time;
};

// Reads both clocks at one moment. Takes the quickest of several tries.
Reading read_both(std::uint64_t* mapped, hipStream_t stream) {
  Reading best;
  auto best_gap = steady_clock::duration::max();
  for (int attempt = 0; attempt < 8; ++attempt) {
    const auto before = steady_clock::now();
    read_wall_clock<<<1, 1, 0, stream>>>(mapped);
    require(hipGetLastError(), "cannot run a kernel on this GPU (see --with-rocm-arch)");
    require(hipStreamSynchronize(stream), "cannot read the GPU's clock");
    const auto gap = steady_clock::now() - before;
    if (gap < best_gap) {
      best = {*mapped, before + gap / 2};
      best_gap = gap;
    }
  }
  return best;
}

struct Hip {
  using Limits = hipDeviceProp_t;
  static constexpr const char* kArchOption = "--with-rocm-arch";

  static std::string version() {
    return "HIP " + std::to_string(HIP_VERSION_MAJOR) + "." + std::to_string(HIP_VERSION_MINOR);
  }

  static std::vector<KernelSet> kernel_sets() { return portable_kernels(); }

  // The wall clock's rate is a whole number of megahertz that differs among GPUs, and HIP 5.2
  // cannot be asked for it.
  static void describe(Properties& properties, hipStream_t stream) {
    void* start = nullptr;
    require(allocate(Memory::mapped, &start, sizeof(std::uint64_t)), "cannot allocate for the GPU");
    const std::unique_ptr<void, hipError_t (*)(void*)> owner(start, free_mapped);
    const Reading first = read_both(static_cast<std::uint64_t*>(start), stream);
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    const Reading second = read_both(static_cast<std::uint64_t*>(start), stream);
    const double rate =
        static_cast<double>(second.ticks - first.ticks) / Seconds(second.time - first.time).count();
    properties.device_memory = "rocm";
    properties.managed_memory = "rocm-managed";
    properties.ipc_transport = "rocm_ipc";
    properties.ticks_per_s = properties.wall_ticks_per_s = 1e6 * std::round(rate / 1e6);
    if (properties.ticks_per_s <= 0) throw std::runtime_error("the GPU's clock does not run");
  }

  // Only fine-grained memory shows a running kernel what a peer or the host has written.
  static hipError_t allocate(Memory memory, void** start, std::size_t bytes) {
    if (memory == Memory::device)
      return hipExtMallocWithFlags(start, bytes, hipDeviceMallocFinegrained);
    if (memory == Memory::managed) return hipMallocManaged(start, bytes, hipMemAttachGlobal);
    return hipHostMalloc(start, bytes,
                         hipHostMallocMapped | hipHostMallocPortable | hipHostMallocCoherent);
  }

  static hipError_t free_mapped(void* start) { return hipHostFree(start); }
};

}  // namespace

extern "C" Runtime* perftest_gpu_runtime(const char* release, std::size_t launch_bytes) {
  return enter_module<Hip>(release, launch_bytes);
}

}  // namespace perftest::gpu
