#include "backend/gpu/kernels.h"
#include "support/lane_platform.h"
#include "support/lane_runtime.h"
#include "transport/proxy/port.h"

namespace perftest::test {

gpu::KernelSet lane_proxy_kernels() { return gpu::kernel_set<LanePlatform, proxy::Port>(); }

}  // namespace perftest::test
