#include "backend/gpu/kernels.h"
#include "support/lane_platform.h"
#include "support/lane_runtime.h"
#include "support/ucx_model.h"
#include "transport/ucp/device_port.h"

namespace perftest::test {

gpu::KernelSet lane_ucp_kernels() {
  return gpu::kernel_set<LanePlatform, ucp::DevicePort<UcxModelApi>>();
}

}  // namespace perftest::test
