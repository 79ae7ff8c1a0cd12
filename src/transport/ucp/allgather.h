// allgather by UCP's tagged messages, between every two ranks.
#pragma once

#include "backend/workload.h"

namespace perftest::ucp {

std::unique_ptr<backend::Workload> make_allgather(const backend::Share& share);

}  // namespace perftest::ucp
