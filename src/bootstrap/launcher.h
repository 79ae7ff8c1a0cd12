// Finding out, from the environment alone, whether mpirun or srun started this process.
#pragma once

#include <optional>

namespace perftest::bootstrap {

struct Launcher {
  int rank = 0;
  std::optional<int> size;  // not every launcher says
};

std::optional<Launcher> detect_launcher();

}  // namespace perftest::bootstrap
