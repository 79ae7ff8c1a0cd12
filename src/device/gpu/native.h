// The platform of whichever device compiler is reading this, and the kernels that a module has.
#pragma once

#include PERFTEST_PLATFORM_HEADER

#include <vector>

#include "device/gpu/runtime.h"

namespace perftest::gpu {

// Each is defined in its transport's gpu_kernels.cu.
KernelSet lsa_kernels();
KernelSet proxy_kernels();
KernelSet ucp_kernels();

// Those that every module has.
inline std::vector<KernelSet> portable_kernels() { return {lsa_kernels(), proxy_kernels()}; }

// Defined in survey/gpu_kernels.cu.
const void* native_survey_kernel(bool saxpy, bool is_double, std::uint32_t width);

}  // namespace perftest::gpu
