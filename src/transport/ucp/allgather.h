// allgather by UCP's tagged messages, between every two ranks.
#pragma once

#include "survey/workload.h"

namespace perftest::ucp {

std::unique_ptr<survey::Workload> make_allgather(const survey::Share& share);

}  // namespace perftest::ucp
