// The platform of whichever device compiler is reading this, and the kernels that a module has.
#pragma once

#if defined(__HIPCC__)
#include "backend/hip/platform.h"
#else
#include "backend/cuda/platform.h"
#endif

#include "backend/gpu/runtime.h"

namespace perftest::gpu {

// Each is defined in its transport's gpu_kernels.cu.
KernelSet lsa_kernels();
KernelSet proxy_kernels();
KernelSet ucp_kernels();

// Defined in survey/gpu_kernels.cu.
const void* native_survey_kernel(bool saxpy, bool is_double, std::uint32_t width);

}  // namespace perftest::gpu
