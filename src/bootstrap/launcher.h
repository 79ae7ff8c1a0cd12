// Finding out, from the environment alone, whether mpirun or srun started this process.
#pragma once

#include <optional>

namespace perftest::bootstrap {

struct Launcher {
  int rank = 0;
  // Not every launcher says.
  std::optional<int> size;
  std::optional<int> local_rank;
};

std::optional<Launcher> detect_launcher();

}  // namespace perftest::bootstrap
