// The kernels of saxpy and fma_chains, for whichever device compiler reads this.
#include "device/gpu/native.h"
#include "workload/compute/gpu_kernels.h"

namespace perftest::gpu {

const void* native_compute_kernel(const ComputeKernel& wanted) {
  return workload::find_kernel<NativePlatform>(wanted);
}

}  // namespace perftest::gpu
