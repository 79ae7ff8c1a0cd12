// The collectives that this transport has.
#pragma once

#include "device/collective_call.h"

namespace perftest::ucp {

device::Collectives collectives();

}  // namespace perftest::ucp
