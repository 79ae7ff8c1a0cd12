// The cuda module: what CUDA's runtime does differently from HIP's.
#include "device/gpu/native.h"

#define PERF_GPU(name) cuda##name
#include "device/gpu/binding.h"

namespace perftest::gpu {
namespace {

struct Cuda {
  using Limits = cudaDeviceProp;
  static constexpr const char* kArchOption = "--with-cuda-arch";

  static std::string version() {
    return "CUDA " + std::to_string(CUDART_VERSION / 1000) + "." +
           std::to_string(CUDART_VERSION % 1000 / 10);
  }

  static std::vector<KernelSet> kernel_sets() {
    std::vector<KernelSet> sets = portable_kernels();
#if HAVE_UCX_DEVICE
    sets.push_back(ucp_kernels());
#endif
    return sets;
  }

  static void describe(Properties& properties, cudaStream_t /*stream*/) {
    int kilohertz = 0;
    require(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, properties.index),
            "cannot read the GPU's clock rate");
    properties.device_memory = "cuda";
    properties.managed_memory = "cuda-managed";
    properties.ipc_transport = "cuda_ipc";
    properties.ticks_per_s = 1e3 * kilohertz;
    properties.wall_ticks_per_s = 1e9;
    int major = 0;
    require(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, properties.index),
            "cannot read the GPU's compute capability");
    properties.wall_step_s = major >= 9 ? 32e-9 : 1024e-9;
  }

  static cudaError_t allocate(Memory memory, void** start, std::size_t bytes) {
    if (memory == Memory::device) return cudaMalloc(start, bytes);
    if (memory == Memory::managed) return cudaMallocManaged(start, bytes);
    return cudaHostAlloc(start, bytes, cudaHostAllocMapped | cudaHostAllocPortable);
  }

  static cudaError_t free_mapped(void* start) { return cudaFreeHost(start); }
};

}  // namespace

extern "C" Runtime* perftest_gpu_runtime(const char* release, std::size_t launch_bytes) {
  return enter_module<Cuda>(release, launch_bytes);
}

}  // namespace perftest::gpu
