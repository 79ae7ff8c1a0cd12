#include "app/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <utility>

#include "app/builtin.h"
#include "app/deadline.h"
#include "app/interrupt.h"
#include "app/ranks.h"
#include "bootstrap/loopback.h"
#include "bootstrap/pair.h"
#include "bootstrap/tcp.h"
#include "cli/finish.h"
#include "run/resolve.h"

namespace perftest::app {
namespace {

ExitCode as_pair(const Invocation& invocation, const Ranks& ranks) {
  Agenda agenda(invocation);
  const auto bootstrap = bootstrap::fork_pair();
  if (bootstrap->rank() == 0) return ranks.lead(*bootstrap, agenda, "pair");
  // Ctrl-C and `timeout` signal both processes. The parent ends the run in good order.
  catch_interrupts();
  return ranks.follow(*bootstrap, /*is_server=*/false);
}

ExitCode as_loopback(const Invocation& invocation, const Ranks& ranks) {
  Agenda agenda(invocation);
  auto ends = bootstrap::make_loopback();
  const std::jthread follower([&ranks, end = std::move(ends[1])]() mutable {
    try {
      ranks.follow(*end, /*is_server=*/false);
    } catch (const std::exception&) {
      // The leader finds its peer lost, and reports that.
    }
    end.reset();
  });
  const auto end = std::move(ends[0]);  // closes before the follower is joined
  return ranks.lead(*end, agenda, "loopback");
}

ExitCode as_client(const Invocation& invocation, const Ranks& ranks) {
  Agenda agenda(invocation);
  const cli::RunOptions& options = invocation.line.run;
  const auto bootstrap =
      bootstrap::connect_to_server(options.host.value(), options.port.value_or(cli::kDefaultPort),
                                   options.ipv6, invocation.line.timeout);
  return ranks.lead(*bootstrap, agenda, "socket");
}

std::unique_ptr<bootstrap::Bootstrap> await_client(const Invocation& invocation) {
  const cli::RunOptions& options = invocation.line.run;
  Console& console = invocation.console;
  const bootstrap::Listener listener(options.bind.value_or(options.ipv6 ? "::" : "0.0.0.0"),
                                     options.port.value_or(cli::kDefaultPort));
  console.tell(fmt::format("Waiting for connection on {}", listener.endpoint()));
  if (options.save || options.trace) {
    console.complain("warning: a server writes no file; give --save and --trace to the client");
  }
  if (invocation.line.names_tests() || options.format) {
    console.tell(
        "This is a server: the client chooses the tests and prints the results. "
        "To run both sides here, add --pair.");
  }
  return listener.accept([&](const std::string& news) { console.tell(news); });
}

// Rows that need no peer, or that no client could give one, run here and now.
bool runs_alone(const cli::Plan& plan) {
  const auto is_for_all = [](const cli::Row& row) { return row.spec.test->work != Work::transfer; };
  const auto has_no_client = [](const cli::Row& row) {
    const Spec& spec = row.spec;
    return spec.spread == Spread::itself || spec.transport == "mpi" || spec.transport == "shmem";
  };
  return std::ranges::any_of(plan.rows, is_for_all) ||
         std::ranges::all_of(plan.rows, has_no_client);
}

ExitCode as_server_or_alone(const Invocation& invocation, const Ranks& ranks) {
  const cli::RunOptions& options = invocation.line.run;
  std::optional<cli::Plan> plan;
  try {
    plan = cli::make_plan(invocation.line, invocation.registry.inventory);
  } catch (const cli::Incomplete& incomplete) {
    if (invocation.line.names_tests()) {
      invocation.console.complain(
          fmt::format("warning: {}; a server needs none", incomplete.what()));
    }
  }
  if (plan && !options.port && !options.bind && runs_alone(*plan)) {
    Agenda agenda(invocation, std::move(*plan));
    return ranks.lead(*bootstrap::make_alone(), agenda, "alone");
  }
  plan.reset();
  return ranks.follow(*await_client(invocation), /*is_server=*/true);
}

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

// A job of one rank may be a server or a pair that a scheduler has placed.
bool is_rank_of_job(const Invocation& invocation) {
  if (!invocation.launcher) return false;
  const cli::RunOptions& options = invocation.line.run;
  const bool has_own_mode =
      options.pair || options.loopback || options.host || options.port || options.bind;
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

}  // namespace

ExitCode launch(const Invocation& invocation) {
  host::raise_open_file_limit();
  const cli::RunOptions& options = invocation.line.run;
  const Ranks ranks(invocation);
  if (is_rank_of_job(invocation)) return as_rank_of_job(invocation, ranks);
  if (options.pair) return as_pair(invocation, ranks);
  if (options.loopback) return as_loopback(invocation, ranks);
  if (options.host) return as_client(invocation, ranks);
  return as_server_or_alone(invocation, ranks);
}

ExitCode dry_run(const Invocation& invocation) {
  Agenda agenda(invocation);
  agenda.output.begin("", {Ranks(invocation).describe(0)});
  for (const cli::Row& row : agenda.plan.rows) {
    Result result{row.spec};
    // What `auto` means depends on the peer, and the hosts that run a row may have what this lacks.
    const auto* route =
        run::find_route(invocation.registry, row.spec.transport, row.spec, Role::initiator);
    if (route != nullptr) run::adopt(result.spec, *route);
    if (!row.spec.refusal.empty()) result = {row.spec, RowStatus::skipped, row.spec.refusal};
    Outcome outcome;
    outcome.results.push_back(std::move(result));
    agenda.output.add(std::move(outcome));
  }
  agenda.output.end();
  return agenda.output.failed() ? ExitCode::failure : ExitCode::success;
}

}  // namespace perftest::app
