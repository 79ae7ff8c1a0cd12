// allgather by UCP's tagged messages, between every two ranks.
#pragma once

#include "device/threaded_work.h"

namespace perftest::ucp {

std::unique_ptr<device::ThreadedWork> make_allgather(const device::WorkloadConfig& share);

}  // namespace perftest::ucp
