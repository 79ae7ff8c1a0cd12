// Which of UCT's data layouts an interface can carry a row in.
#pragma once

#include <uct/api/uct.h>

#include "device/connection.h"

namespace perftest::uct {

inline constexpr std::uint32_t kShortHeaderBytes = sizeof(std::uint64_t);

// The layout of -D, else the first of short, bcopy and zcopy that fits. Throws Unavailable with the
// limit that is in the way.
DataLayout choose_layout(const uct_iface_attr_t& attributes,
                         const device::ConnectionConfig& config);

// How an interface best puts eight bytes. Throws Unavailable if it has no put.
DataLayout signal_layout(const uct_iface_attr_t& attributes);

}  // namespace perftest::uct
