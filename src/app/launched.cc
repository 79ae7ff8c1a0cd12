#include "app/launched.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "app/builtin.h"
#include "app/deadline.h"
#include "app/interrupt.h"

namespace perftest::app {
namespace {

// How MPI must be started depends on the rows, so each rank plans them if it can. Rank 0's count.
std::optional<cli::Plan> try_to_plan(const Invocation& invocation) {
  for (const cli::BatchSource& source : invocation.line.run.batches) {
    std::error_code ignored;
    if (!source.is_suite && !std::filesystem::is_regular_file(source.name, ignored))
      return std::nullopt;
  }
  try {
    return cli::make_plan(invocation.line, invocation.registry.inventory);
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

}  // namespace

ExitCode as_rank_of_job(const Invocation& invocation, const Ranks& ranks) {
  const bootstrap::Launcher& launcher = invocation.launcher.value();
  // If rank 0 finds a mistake, it must still release the others.
  std::optional<Agenda> agenda;
  try {
    if (launcher.rank == 0) agenda.emplace(invocation);
  } catch (const UsageError& error) {
    if (launcher.size == 1) throw;
    invocation.console.complain(error.what());
  }

  const auto job = [&] {
    const std::optional<cli::Plan> guess =
        launcher.rank == 0 ? std::nullopt : try_to_plan(invocation);
    const cli::Plan* plan = agenda ? &agenda->plan : guess ? &*guess : nullptr;
    return join_launched_job(launcher, job_needs(plan, launcher.size == 1),
                             invocation.line.timeout);
  }();
  try {
    if (agenda) return ranks.lead(*job, *agenda, "mpi");
    if (job->rank() == 0) {
      ranks.dismiss(*job, ExitCode::usage);
      return ExitCode::usage;
    }
    // If the launcher has told all ranks, the first ends the run in good order before this.
    catch_interrupts();
    const Deadline deadline(std::chrono::seconds(2), [&] {
      invocation.console.complain(fmt::format("rank {} was interrupted", job->rank()));
      std::_Exit(static_cast<int>(ExitCode::failure));
    });
    return ranks.follow(*job, /*is_server=*/false);
  } catch (const std::exception& error) {
    // Said here, because abandoning the job ends this process.
    invocation.console.complain(error.what());
    if (job->size() > 1) job->abandon();
    return ExitCode::failure;
  }
}

bool is_rank_of_job(const Invocation& invocation) {
  if (!invocation.launcher) return false;
  const cli::RunOptions& options = invocation.line.run;
  const bool has_own_mode =
      options.local_ranks || options.loopback || options.host || options.port || options.bind;
  if (invocation.launcher->size.value_or(has_own_mode ? 1 : 2) == 1 &&
      invocation.launcher->rank == 0) {
    return !has_own_mode && invocation.line.names_tests();
  }
  if (has_own_mode) {
    throw UsageError(
        "--pair, -l, -p, --bind and a server's name are for use without mpirun or srun, whose "
        "ranks find each other; leave them out");
  }
  return true;
}

}  // namespace perftest::app
