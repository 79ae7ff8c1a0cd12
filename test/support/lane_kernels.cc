// The GPU kernels of every module, on lanes that are host threads.
#include <algorithm>
#include <array>

#include "device/gpu/kernels.h"
#include "support/lane_platform.h"
#include "support/lane_runtime.h"
#include "support/ucx_model.h"
#include "transport/lsa/gpu_port.h"
#include "transport/proxy/port.h"
#include "transport/ucp/device_port.h"
#include "workload/compute/gpu_kernels.h"

namespace perftest::test {

const gpu::KernelSet* LaneRuntime::kernels(std::string_view port) const {
  static const std::array sets{gpu::kernel_set<LanePlatform, lsa::GpuPort>(),
                               gpu::kernel_set<LanePlatform, proxy::Port>(),
                               gpu::kernel_set<LanePlatform, ucp::DevicePort<UcxModelApi>>()};
  const auto* found = std::find_if(sets.begin(), sets.end(),
                                   [&](const gpu::KernelSet& set) { return set.port == port; });
  return found == sets.end() ? nullptr : found;
}

const void* LaneRuntime::compute_kernel(const gpu::ComputeKernel& wanted) const {
  return workload::find_kernel<LanePlatform>(wanted);
}

}  // namespace perftest::test
