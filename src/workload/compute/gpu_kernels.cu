// The kernels of saxpy and fma_chains, for whichever device compiler reads this.
#include "device/gpu/native.h"
#include "workload/compute/gpu_kernels.h"

namespace perftest::gpu {

const void* native_survey_kernel(bool saxpy, bool is_double, std::uint32_t width) {
  return workload::find_kernel<NativePlatform>(saxpy, is_double, width);
}

}  // namespace perftest::gpu
