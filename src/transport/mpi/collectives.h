// The collectives that this transport has.
#pragma once

#include "device/collective_call.h"

namespace perftest::mpi {

device::Collectives collectives();

}  // namespace perftest::mpi
