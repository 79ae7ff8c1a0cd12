// The kernels over proxy, for whichever device compiler reads this.
#include "backend/gpu/kernels.h"
#include "backend/gpu/native.h"
#include "transport/proxy/port.h"

namespace perftest::gpu {

KernelSet proxy_kernels() { return kernel_set<NativePlatform, proxy::Port>(); }

}  // namespace perftest::gpu
