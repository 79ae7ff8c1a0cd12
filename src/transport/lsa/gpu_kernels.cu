// The kernels over lsa, for whichever device compiler reads this.
#include "backend/gpu/kernels.h"
#include "backend/gpu/native.h"
#include "transport/lsa/gpu_port.h"

namespace perftest::gpu {

KernelSet lsa_kernels() { return kernel_set<NativePlatform, lsa::GpuPort>(); }

}  // namespace perftest::gpu
