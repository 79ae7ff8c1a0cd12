#include "app/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "app/rank.h"
#include "app/server.h"
#include "cli/finish.h"
#include "control/join.h"
#include "control/local_ranks.h"
#include "control/tcp.h"
#include "host/limits.h"
#include "run/mpi_needs.h"

namespace perftest::app {
namespace {

// As system.launch has them.
constexpr const char* kLaunchedByMpirun = "mpi";
constexpr const char* kClientAndServer = "socket";

const char* name_of_local_launch(int ranks) {
  return ranks == 1 ? "alone" : ranks == 2 ? "pair" : "ranks";
}

// For an error that keeps the ranks from meeting. The results must say so too, or a script would
// find those of an earlier run.
ExitCode fail_to_start(const Invocation& invocation, PlannedRun& run, const std::string& launch,
                       const HostInfo& own, const std::exception& error) {
  const std::string reason = host::with_exhausted_limit(error.what());
  invocation.console.complain(reason);
  run.results.fail_all(launch, {own}, reason);
  return ExitCode::failure;
}

ExitCode as_local_ranks(const Invocation& invocation, PlannedRun& run, int count) {
  const std::string launch = name_of_local_launch(count);
  std::vector<HostInfo> hosts = describe_local_ranks(invocation, count);
  std::optional<control::LocalRanks> ranks;
  try {
    ranks.emplace(count);
  } catch (const std::runtime_error& error) {
    return fail_to_start(invocation, run, launch, hosts.front(), error);
  }
  HostInfo own = std::move(hosts.at(static_cast<std::size_t>(ranks->rank())));
  own.local_rank = own.rank;
  if (own.rank == 0) run.results.save_plan(launch, {own});
  Rank rank(invocation, own, count, Rank::Kind::local);
  std::vector<host::FileDescriptor> sockets = ranks->take_sockets();
  if (own.rank > 0) {
    rank.channel().add_upstream(std::move(sockets.front()));
    return rank.follow();
  }

  int peer = 0;
  for (host::FileDescriptor& socket : sockets) {
    rank.channel().add_downstream(std::move(socket), ++peer);
    rank.channel().set_name(peer, own.name);
  }
  const ExitCode code = rank.lead(run, launch);
  for (; peer > 0; --peer) {
    if (rank.channel().state_of(peer) == control::Channel::State::lost) ranks->kill(peer);
  }
  return code;
}

ExitCode as_loopback(const Invocation& invocation) {
  const std::vector<HostInfo> hosts = describe_local_ranks(invocation, 2);
  PlannedRun run(invocation);
  run.results.save_plan("loopback", hosts);
  return Rank(invocation, hosts[0], 1, Rank::Kind::local).lead(run, "loopback", &hosts[1]);
}

ExitCode as_client(const Invocation& invocation) {
  const cli::RunOptions& options = invocation.line.run;
  const HostInfo own = describe_local_ranks(invocation, 1).front();
  const control::Token token = read_token(invocation);
  PlannedRun run(invocation);
  run.results.save_plan(kClientAndServer, {own});
  Rank rank(invocation, own, 2, Rank::Kind::local);
  try {
    rank.channel().add_downstream(
        control::connect_to_server(options.host.value(), options.port.value_or(cli::kDefaultPort),
                                   options.ipv6, invocation.line.timeout, token),
        1);
  } catch (const std::runtime_error& error) {
    return fail_to_start(invocation, run, kClientAndServer, own, error);
  }
  return rank.lead(run, kClientAndServer);
}

// Rows that need no peer, or that no client could give one, run here and now.
bool runs_alone(const cli::Plan& plan, const Inventory& inventory) {
  const auto is_for_all = [](const Row& row) {
    return row.spec.test->participants != Participants::pair;
  };
  const auto has_no_client = [&](const Row& row) {
    const TransportInfo* transport = inventory.find_transport(row.spec.transport);
    return row.spec.pairing == Pairing::itself ||
           (transport != nullptr && !transport->launcher.empty());
  };
  return std::ranges::any_of(plan.rows, is_for_all) ||
         std::ranges::all_of(plan.rows, has_no_client);
}

ExitCode as_server_or_alone(const Invocation& invocation) {
  const cli::RunOptions& options = invocation.line.run;
  const Inventory& inventory = invocation.registry.inventory;
  try {
    cli::Plan plan = cli::make_plan(invocation.line, inventory);
    if (!options.asks_to_serve() && runs_alone(plan, inventory)) {
      PlannedRun run(invocation, std::move(plan));
      return as_local_ranks(invocation, run, 1);
    }
  } catch (const cli::Incomplete& incomplete) {
    if (invocation.line.names_tests()) {
      invocation.console.complain(
          fmt::format("warning: {}; a server needs none", incomplete.what()));
    }
  }
  return serve(invocation);
}

// Where MPI must start before the ranks can talk, each plans the rows itself to learn how. A pipe
// is left for rank 0 to read.
std::optional<cli::Plan> try_to_plan(const Invocation& invocation) {
  for (const cli::BatchSource& source : invocation.line.run.batches) {
    std::error_code ignored;
    if (!source.is_suite && !std::filesystem::is_regular_file(source.name, ignored)) return {};
  }
  try {
    return cli::make_plan(invocation.line, invocation.registry.inventory);
  } catch (const UsageError&) {
    return {};
  }
}

// Without a launcher, the command line of such a job would have started a server.
void warn_of_missing_peer(Console& console) {
  console.complain(fmt::format(
      "warning: the launcher started one rank, which has no peer but itself; to serve a client, "
      "add -p {}, and to measure between ranks, start two",
      cli::kDefaultPort));
}

// As if each line of a batch had -l, for the rows that a single rank runs between two threads.
void mark_as_to_itself(cli::Plan& plan) {
  for (auto& [spec, options] : plan.rows) {
    if (spec.test->participants != Participants::pair || spec.test->ranks_needed > 1 ||
        spec.pairing != Pairing::first_last) {
      continue;
    }
    spec.pairing = Pairing::itself;
    options.options.emplace_back("to-itself", "");
  }
}

cli::Plan plan_for_job(const Invocation& invocation, const control::Launcher& launcher) {
  const Inventory& inventory = invocation.registry.inventory;
  cli::Plan plan;
  try {
    plan = cli::make_plan(invocation.line, inventory);
  } catch (const cli::Incomplete& incomplete) {
    if (invocation.line.names_tests()) throw;
    throw UsageError(fmt::format("{}; for a server inside a job, give -p {}", incomplete.what(),
                                 cli::kDefaultPort));
  }
  if (launcher.size == 1 && !runs_alone(plan, inventory)) {
    warn_of_missing_peer(invocation.console);
    mark_as_to_itself(plan);
  }
  return plan;
}

ExitCode as_rank_of_job(const Invocation& invocation) {
  const control::Launcher& launcher = invocation.launcher.value();
  HostInfo own = describe_local_ranks(invocation, 1).front();
  own.rank = launcher.rank;
  if (launcher.size != 1) own.local_rank = launcher.local_rank;

  // If rank 0 finds a mistake, it must still release the others.
  std::optional<PlannedRun> run;
  try {
    if (own.rank == 0) {
      run.emplace(invocation, plan_for_job(invocation, launcher));
      run->results.save_plan(kLaunchedByMpirun, {own});
    }
  } catch (const UsageError& error) {
    if (launcher.size == 1) throw;
    invocation.console.complain(error.what());
  }

  Rank rank(invocation, own, launcher.size.value_or(own.rank + 1), Rank::Kind::launched);
  const auto mpi_needs = [&] {
    const std::optional<cli::Plan> guess = own.rank == 0 ? std::nullopt : try_to_plan(invocation);
    const cli::Plan* plan = run ? &run->plan : guess ? &*guess : nullptr;
    return run::mpi_needs(invocation.registry, plan, launcher.size.value_or(2));
  };
  try {
    const control::JoinResult joined =
        control::join_job(rank.loop(), rank.channel(), rank.supervisor(), launcher,
                          invocation.line.timeout, mpi_needs);
    if (joined.is_over_mpi && own.rank == 0) {
      invocation.console.complain(
          "warning: no TCP connection gets through to rank 0, so the control channel goes through "
          "MPI; a broken link may then cost more than its own rows");
    }
  } catch (const std::runtime_error& error) {
    if (!run) throw;
    return fail_to_start(invocation, *run, kLaunchedByMpirun, own, error);
  }
  if (own.rank > 0) return rank.follow();
  if (!run) return rank.dismiss_all(ExitCode::usage);
  if (!launcher.size && rank.channel().size() == 1 &&
      !runs_alone(run->plan, invocation.registry.inventory)) {
    warn_of_missing_peer(invocation.console);
  }
  return rank.lead(*run, kLaunchedByMpirun);
}

// A launcher may also just place a server, a client or a pair on a host.
bool is_rank_of_job(const Invocation& invocation) {
  if (!invocation.launcher || invocation.line.has_launch_mode()) return false;
  if (invocation.line.names_tests()) return true;
  // Only rank 0 of a job needs the tests. With none, this is a server if it has no other ranks or
  // no way to meet them, or if it is one command of a script that srun runs.
  const control::Launcher& launcher = *invocation.launcher;
  return launcher.size != 1 && launcher.has_pmi && !(launcher.is_srun && launcher.is_in_script);
}

// These options may have been left on the command line by mistake, and the figures would then pass
// for those of the network, or never come.
void warn_if_each_task_runs_alone(const Invocation& invocation) {
  const cli::RunOptions& options = invocation.line.run;
  const std::optional<control::Launcher>& launcher = invocation.launcher;
  if (!launcher || launcher->rank != 0 || launcher->size == 1) return;
  if (options.local_ranks || options.loopback) {
    invocation.console.complain(
        "warning: with --pair, --ranks or -l, each task of the launcher measures inside its own "
        "host; leave the option out to measure between the tasks, or add --no-launcher");
  } else if (!options.host && invocation.line.names_tests() && !launcher->is_in_script) {
    invocation.console.complain(
        "warning: with -p or --bind, a task of the launcher is a server and waits for a client; "
        "leave the option out to measure between the tasks, or add --no-launcher");
  }
}

}  // namespace

ExitCode launch(const Invocation& invocation) {
  host::raise_open_file_limit();
  const cli::RunOptions& options = invocation.line.run;
  if (is_rank_of_job(invocation)) return as_rank_of_job(invocation);
  warn_if_each_task_runs_alone(invocation);
  if (options.local_ranks) {
    PlannedRun run(invocation);
    return as_local_ranks(invocation, run, static_cast<int>(*options.local_ranks));
  }
  if (options.loopback) return as_loopback(invocation);
  if (options.host) return as_client(invocation);
  return as_server_or_alone(invocation);
}

}  // namespace perftest::app
