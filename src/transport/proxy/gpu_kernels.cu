// The kernels over proxy, for whichever device compiler reads this.
#include "device/gpu/kernels.h"
#include "device/gpu/native.h"
#include "transport/proxy/port.h"

namespace perftest::gpu {

KernelSet proxy_kernels() { return kernel_set<NativePlatform, proxy::Port>(); }

}  // namespace perftest::gpu
