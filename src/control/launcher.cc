#include "control/launcher.h"

#include <array>
#include <sstream>

#include "host/describe.h"

namespace perftest::control {
namespace {

struct Variables {
  const char* rank;
  const char* size;
  const char* local_rank;
  const char* local_size;
  bool rank_suffices;
};

// A batch script has SLURM_PROCID too; only a task that srun started has the step's size.
constexpr std::array kLaunchers{
    Variables{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
              "OMPI_COMM_WORLD_LOCAL_SIZE", false},
    Variables{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", false},
    Variables{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE",
              false},
    Variables{"PMIX_RANK", "PMIX_SIZE", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", true},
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
    if (rank >= 0 && size.value_or(*rank + 1) > *rank && (size || variables.rank_suffices)) {
      return Launcher{*rank, size, number_in(variables.local_rank),
                      size && number_in(variables.local_size) == size};
    }
  }
  return std::nullopt;
}

}  // namespace perftest::control
