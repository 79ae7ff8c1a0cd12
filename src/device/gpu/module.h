// Loads a GPU backend's module.
#pragma once

#include <functional>
#include <string>

#include "device/gpu/runtime.h"

namespace perftest::gpu {

// Gives a runtime that has at least one GPU, or throws Unavailable with the reason.
using RuntimeSource = std::function<Runtime&()>;

// Looks for perftest-BACKEND.so beside the executable, then where `make install` puts it relative
// to that. Nothing is touched before the first call, which must come after any fork.
RuntimeSource module_on_demand(const std::string& backend, const std::string& configure_option);

}  // namespace perftest::gpu
