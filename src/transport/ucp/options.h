// What the transports over UCX have in common: ucx_perftest's flags, and some traits. Every build
// has this, with or without UCX.
#pragma once

#include "core/inventory.h"

namespace perftest::ucp {

OptionGroup ucx_options();

// The transport honours --disable-p2p where UCX chooses the path, and UCX's variables tune it.
void add_ucx_traits(TransportInfo& transport);

}  // namespace perftest::ucp
