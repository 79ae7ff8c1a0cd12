#include "app/rank.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "app/accept.h"
#include "app/interrupt.h"
#include "app/rounds.h"
#include "cli/finish.h"
#include "host/describe.h"
#include "run/coordinator.h"
#include "run/mpi_needs.h"

namespace perftest::app {
namespace {

using State = control::Channel::State;

RowOptions options_of(const cli::Settings& settings) {
  RowOptions options;
  for (const cli::Setting& setting : settings) {
    std::erase_if(options.options,
                  [&](const auto& earlier) { return earlier.first == setting.option->name; });
    options.options.emplace_back(setting.option->name, setting.value);
  }
  return options;
}

// Anyone who can reach a server may be its client, and some variables name files or modules.
control::StartWorker starter_for_server(const Inventory& inventory, bool stays) {
  return [&inventory, stays](control::EventLoop& loop, host::FileDescriptor socket,
                             const Variables& variables) {
    for (const auto& [name, value] : variables) {
      if (!stays && inventory.server_takes(name)) continue;
      throw std::runtime_error(fmt::format(
          "a server{} does not take {} from a client; set it in the server's environment",
          stays ? " that stays" : "", name));
    }
    return control::spawn_worker(loop, std::move(socket), variables);
  };
}

// Whether MPI may well fail here, where another transport works. A single rank needs no MPI to meet
// others, and cannot start it under srun --mpi=none or for a second time in one task. Between
// containers on one host, Open MPI 4 takes shared memory that it cannot use, and hangs.
bool is_mpi_doubtful(const control::Launcher& launcher, const std::vector<HostInfo>& hosts) {
  if (hosts.size() == 1) return !launcher.has_pmi || launcher.is_in_script;
  std::map<std::pair<std::string, std::string>, std::string> domains;
  return std::ranges::any_of(hosts, [&](const HostInfo& host) {
    const auto first = domains.try_emplace({host.machine_id, host.name}, host.memory_domain_id);
    return first.first->second != host.memory_domain_id;
  });
}

}  // namespace

PlannedRun::PlannedRun(const Invocation& invocation)
    : PlannedRun(invocation, cli::make_plan(invocation.line, invocation.registry.inventory)) {}

PlannedRun::PlannedRun(const Invocation& invocation, cli::Plan its_plan)
    : plan(std::move(its_plan)),
      results(invocation.console, invocation.line, plan, invocation.registry.inventory) {
  for (const std::string& warning : plan.warnings) {
    invocation.console.complain("warning: " + warning);
  }
}

std::vector<HostInfo> describe_local_ranks(const Invocation& invocation, int count) {
  const host::Topology topology;
  const std::vector<unsigned>& listed = invocation.line.run.cpus;
  for (const unsigned cpu : listed) {
    if (topology.permits(cpu)) continue;
    throw UsageError(fmt::format("-c: there is no CPU {} for this process, which now has {}", cpu,
                                 fmt::join(topology.bound_cpus(), ",")));
  }
  std::vector<HostInfo> hosts;
  const auto ranks = static_cast<std::size_t>(count);
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    std::vector<unsigned> cpus;
    for (std::size_t i = rank; i < listed.size(); i += ranks) cpus.push_back(listed[i]);
    if (cpus.empty()) {
      cpus = listed.empty() ? topology.bound_cpus() : std::vector{listed[rank % listed.size()]};
    }
    hosts.push_back(host::describe(topology, static_cast<int>(rank), std::move(cpus),
                                   invocation.registry.inventory.tuning_variables()));
    hosts.back().cpus_are_listed = !listed.empty();
    hosts.back().libraries = invocation.registry.libraries;
  }
  return hosts;
}

void add_missing_local_ranks(std::vector<HostInfo>& hosts) {
  std::map<std::string, int> counts;
  for (HostInfo& host : hosts) {
    const int earlier = counts[host.machine_id]++;
    if (!host.local_rank && !host.machine_id.empty()) host.local_rank = earlier;
  }
}

Rank::Rank(const Invocation& invocation, HostInfo own, int size, Kind kind)
    : invocation_(invocation),
      kind_(kind),
      channel_(loop_, std::move(own), size, invocation.line.timeout),
      supervisor_(loop_, channel_, invocation.line.timeout,
                  is_server() ? starter_for_server(invocation.registry.inventory,
                                                   kind == Kind::staying_server)
                              : control::spawn_worker,
                  is_server() ? options_of(invocation.line.row) : RowOptions()) {
  if (kind != Kind::launched) supervisor_.refuse_mpi();
}

std::vector<HostInfo> Rank::await_hosts() {
  loop_.run_until([this] { return channel_.count(State::absent) == 0; });
  std::vector<HostInfo> hosts;
  hosts.reserve(static_cast<std::size_t>(channel_.size()));
  for (int rank = 0; rank < channel_.size(); ++rank) hosts.push_back(channel_.host_of(rank));
  return hosts;
}

ExitCode Rank::lead(PlannedRun& run, const std::string& launch, const HostInfo* thread_peer) {
  const InterruptCatcher catcher(loop_.wake_descriptor());
  const device::Registry& registry = invocation_.registry;
  const cli::RunOptions& options = invocation_.line.run;
  Console& console = invocation_.console;
  run::Coordinator::Config config{.hosts = await_hosts(),
                                  .inventory = registry.inventory,
                                  .tasks = {.interrupted = interrupted,
                                            .is_launched = kind_ == Kind::launched,
                                            .traced = options.trace.has_value(),
                                            .shows_progress = console.wants_progress(),
                                            .shows_interim = run.results.shows_interim()}};
  if (thread_peer != nullptr) config.hosts.push_back(*thread_peer);
  if (kind_ == Kind::launched) {
    if (config.hosts.size() > 1) add_missing_local_ranks(config.hosts);
    const bool avoids_mpi = is_mpi_doubtful(invocation_.launcher.value(), config.hosts);
    config.uses_mpi = [&registry, avoids_mpi](const Spec& spec) {
      return run::uses_mpi(registry, spec) &&
             !(avoids_mpi && run::can_do_without_mpi(registry, spec));
    };
    config.can_do_without_mpi = [&registry](const Spec& spec) {
      return run::can_do_without_mpi(registry, spec);
    };
    config.mpi_needs = [&] { return run::mpi_needs(registry, &run.plan, channel_.size()); };
  }
  const std::vector<HostInfo> hosts = config.hosts;
  run::Coordinator coordinator(loop_, channel_, std::move(config));

  // Writing may block, on a slow reader or disk, and the other ranks must not take that for
  // silence.
  loop_.run_during([&] {
    const std::string warning = cli::warning_on_one_host(run.plan, hosts, registry.inventory);
    if (!warning.empty()) console.complain("warning: " + warning);
    std::optional<Acceptance> acceptance;
    if (options.accepts) acceptance = plan_acceptance(invocation_, run.plan, hosts);
    run.results.begin(launch, hosts, std::move(acceptance));
  });
  if (options.accepts) {
    const ExitCode code =
        run_accept(invocation_, run.plan, loop_, coordinator, run.results.writer());
    // The verdicts have told of the lost ranks, and nothing that follows changes the result.
    coordinator.tasks().dismiss(code);
    if (coordinator.tasks().has_lost_rank()) abort_job(code);
    end_workers(code, coordinator.tasks().can_finalise_mpi());
    return code;
  }
  run_rounds(loop_, coordinator, run.plan, options.rounds, run.results);
  ExitCode code = ExitCode::success;
  loop_.run_during([&] { code = run.results.end(coordinator.tasks().spans()); });
  if (code == ExitCode::failure && interrupted()) console.complain("interrupted");

  const auto tell_of_losses = [&] {
    for (const std::string& loss : coordinator.tasks().take_unreported_losses())
      console.complain(loss);
    if (coordinator.tasks().has_lost_rank()) code = ExitCode::failure;
  };
  tell_of_losses();
  coordinator.tasks().dismiss(code);
  tell_of_losses();
  if (coordinator.tasks().has_lost_rank()) abort_job();
  return end_workers(code, coordinator.tasks().can_finalise_mpi());
}

ExitCode Rank::dismiss_all(ExitCode code) {
  run::Coordinator coordinator(loop_, channel_, {await_hosts(), invocation_.registry.inventory});
  coordinator.tasks().dismiss(code);
  return end_workers(code, coordinator.tasks().can_finalise_mpi());
}

ExitCode Rank::follow() {
  // A terminal or a launcher signals all ranks, and rank 0 ends the run in good order. A server has
  // a terminal of its own, and just ends.
  std::optional<InterruptCatcher> catcher;
  if (kind_ != Kind::server) catcher.emplace(loop_.wake_descriptor());
  supervisor_.serve([this] { return kind_ == Kind::launched && interrupted(); },
                    [this] { tell_of_ended_tasks(); });
  if (channel_.state_of(0) == State::lost) return leave_without_leader();
  if (!supervisor_.dismissal()) {
    invocation_.console.complain(fmt::format("rank {} was interrupted", channel_.rank()));
    return end_workers(ExitCode::failure, false);
  }
  const control::Dismiss dismissal = supervisor_.dismissal().value();
  const ExitCode code = end_workers(dismissal.code, dismissal.finalises_mpi);
  channel_.await_idle();
  return code;
}

std::string Rank::serve_capped_client() {
  const cli::RunOptions& options = invocation_.line.run;
  supervisor_.cap_client({options.client_memory_bytes, options.client_time});
  control::Timer time_is_up(loop_, [&] {
    const std::string cause = fmt::format("the server allows a client {} (its --client-time)",
                                          format_time(options.client_time));
    supervisor_.abandon_tasks("was ended, since " + cause);
    channel_.lose(0, cause);
  });
  time_is_up.start(options.client_time);

  std::map<RowStatus, std::size_t> counts{{RowStatus::ok, 0}};
  std::string first_failure;
  supervisor_.serve(
      [] { return false; },
      [&] {
        for (const control::Supervisor::EndedTask& task : supervisor_.take_ended_tasks()) {
          ++counts[task.status];
          if (task.status == RowStatus::failed && first_failure.empty())
            first_failure = task.reason;
        }
      });
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) {
    parts.push_back(fmt::format("{} {}", count_of(count, "row"), name_of(status)));
  }
  std::string outcome = join(parts, ", ");
  if (!first_failure.empty()) outcome += fmt::format(" ({:.300})", printable(first_failure));
  if (channel_.state_of(0) == State::lost) outcome += "; then lost: " + channel_.cause_of_loss(0);
  supervisor_.end_workers(false);
  channel_.await_idle();
  return outcome;
}

void Rank::tell_of_ended_tasks() {
  for (auto tasks = supervisor_.take_ended_tasks(); kind_ == Kind::server && !tasks.empty();
       tasks = supervisor_.take_ended_tasks()) {
    for (const control::Supervisor::EndedTask& task : tasks) {
      std::string summary = task.reason;
      try {
        Record record =
            record_of(cli::spec_from_options(task.options, invocation_.registry.inventory));
        record.status = task.status;
        record.reason = task.reason;
        summary = summary_of(record);
      } catch (const UsageError&) {
        // The reason says that the row was refused.
      }
      loop_.run_during([&] { invocation_.console.tell(summary); });
    }
  }
}

ExitCode Rank::leave_without_leader() {
  const bool run_goes_on = kind_ == Kind::launched && channel_.is_cut_off_from(0);
  const std::string loss = channel_.describe_loss(0, supervisor_.phase());
  invocation_.console.complain(
      run_goes_on ? fmt::format("rank {} leaves the run: {}", channel_.rank(), loss) : loss);
  if (!run_goes_on) {
    abort_job();
    return end_workers(ExitCode::failure, false);
  }
  // Rank 0 goes on with the ranks that it can reach, and then ends the job with its own exit code.
  // The launcher would end it now if this rank failed, or left a started MPI unfinished.
  supervisor_.abandon_tasks();
  if (supervisor_.has_started_mpi()) loop_.run_until(interrupted);
  return end_workers(interrupted() ? ExitCode::failure : ExitCode::success, false);
}

// A rank that no longer answers will not exit by itself, and not every launcher ends the others
// when one fails.
void Rank::abort_job(ExitCode code) {
  if (kind_ != Kind::launched) return;
  supervisor_.abandon_tasks();
  supervisor_.ask_launcher(control::AbortJob{code}, control::kShortStopLimit);
  loop_.run_until([this] { return supervisor_.launcher_reply().has_value(); });
}

ExitCode Rank::end_workers(ExitCode code, bool finalises_mpi) {
  const std::string fault = supervisor_.end_workers(finalises_mpi);
  if (fault.empty()) return code;
  invocation_.console.complain(
      fmt::format("as MPI ended, the worker of rank {} {}", channel_.rank(), fault));
  return ExitCode::failure;
}

}  // namespace perftest::app
