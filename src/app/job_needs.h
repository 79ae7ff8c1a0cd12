// What a plan's rows ask of MPI and OpenSHMEM, which must be known before those start.
#pragma once

#include <cstdint>

#include "cli/plan.h"

namespace perftest::app {

struct JobNeeds {
  bool threaded = false;
  bool may_use_shmem = false;
  std::uint64_t symmetric_bytes = 0;  // 0 if no row uses OpenSHMEM
};

// `plan` is null on a rank that cannot read it.
JobNeeds job_needs(const cli::Plan* plan, bool is_only_rank);

}  // namespace perftest::app
