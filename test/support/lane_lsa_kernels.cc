#include "backend/gpu/kernels.h"
#include "support/lane_platform.h"
#include "support/lane_runtime.h"
#include "transport/lsa/gpu_port.h"

namespace perftest::test {

gpu::KernelSet lane_lsa_kernels() { return gpu::kernel_set<LanePlatform, lsa::GpuPort>(); }

}  // namespace perftest::test
