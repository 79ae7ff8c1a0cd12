// Finding out, from the environment alone, whether mpirun or srun started this process.
#pragma once

#include <optional>

namespace perftest::control {

struct Launcher {
  int rank = 0;
  // Not every launcher says.
  std::optional<int> size;
  std::optional<int> local_rank;
  bool is_on_one_host = false;  // known to be
};

std::optional<Launcher> detect_launcher();

}  // namespace perftest::control
