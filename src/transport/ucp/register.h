// Transports ucp and ibgda: UCX's protocol layer, called from the host or from a GPU.
#pragma once

#include "device/registry.h"

namespace perftest::ucp {

// Describes the transport, and adds its routes if the build has UCX.
void add_to(device::Registry& registry);

// The part of add_to() that needs UCX.
void add_routes(device::Registry& registry);

// The two-sided ones among those routes.
void add_message_routes(device::Registry& registry);

inline constexpr const char* kBuiltWithoutUcx = "built without UCX; see --with-ucx";
inline constexpr const char* kNoDeviceApi =
    "built with a UCX older than 1.21, which has no device API";

}  // namespace perftest::ucp
