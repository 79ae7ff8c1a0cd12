// The level, threads and blocks of a GPU's copies, where the options leave them open.
#pragma once

#include <cstdint>

#include "core/spec.h"

namespace perftest::workload {

// The row with one sender, which has a lane for each vector of the message, up to a block of 256.
Spec with_enough_lanes(Spec spec, std::uint32_t warp_lanes);

// Splits a stream's message among enough blocks to give each lane one vector, but at most `room`.
Spec with_enough_blocks(Spec spec, std::uint64_t room);

}  // namespace perftest::workload
