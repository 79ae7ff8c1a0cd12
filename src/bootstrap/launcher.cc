#include "bootstrap/launcher.h"

#include <array>
#include <sstream>

#include "host/describe.h"

namespace perftest::bootstrap {
namespace {

struct Variables {
  const char* rank;
  const char* size;
  const char* local_rank;
  bool rank_suffices;
};

// A batch script has SLURM_PROCID too; only a task that srun started has the step's size.
constexpr std::array kLaunchers{
    Variables{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", false},
    Variables{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", false},
    Variables{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", false},
    Variables{"PMIX_RANK", "PMIX_SIZE", "SLURM_LOCALID", true},
};

std::optional<int> number_in(const char* variable) {
  int number = 0;
  if (std::istringstream(host::environment_variable(variable).value_or("")) >> number) {
    return number;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Launcher> detect_launcher() {
  for (const Variables& variables : kLaunchers) {
    const std::optional<int> rank = number_in(variables.rank);
    const std::optional<int> size = number_in(variables.size);
    if (rank && (size || variables.rank_suffices)) {
      return Launcher{*rank, size, number_in(variables.local_rank)};
    }
  }
  return std::nullopt;
}

}  // namespace perftest::bootstrap
