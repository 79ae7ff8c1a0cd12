// The kernels over lsa, for whichever device compiler reads this.
#include "device/gpu/kernels.h"
#include "device/gpu/native.h"
#include "transport/lsa/gpu_port.h"

namespace perftest::gpu {

KernelSet lsa_kernels() { return kernel_set<NativePlatform, lsa::GpuPort>(); }

}  // namespace perftest::gpu
