// The workload of a collective, for any that only moves data.
#pragma once

#include <cstdint>
#include <memory>

#include "workload/workload.h"

namespace perftest::workload {

// A collective's buffers are made of pieces of -s bytes.
struct CollectiveShape {
  struct Origin {
    int rank;
    int piece;  // of that rank's source
  };

  int (*source_pieces)(int ranks);
  int (*result_pieces)(int ranks);
  // Where that piece of that rank's result must come from.
  Origin (*origin)(int rank, int piece);
};

// The transports' calls are found by the name of the row's test.
std::unique_ptr<Workload> make_collective(const Setup& setup, const CollectiveShape& shape);

}  // namespace perftest::workload
