#include "app/ranks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "app/interrupt.h"
#include "app/roles.h"
#include "app/tally.h"
#include "host/describe.h"
#include "run/leader.h"

namespace perftest::app {

Agenda::Agenda(const Invocation& invocation)
    : Agenda(invocation, cli::make_plan(invocation.line, invocation.registry.inventory)) {}

Agenda::Agenda(const Invocation& invocation, cli::Plan its_plan)
    : plan(std::move(its_plan)), output(invocation.console, invocation.line, plan) {
  for (const std::string& warning : plan.warnings) {
    invocation.console.complain("warning: " + warning);
  }
}

Ranks::Ranks(const Invocation& invocation) : invocation_(invocation) {
  for (const unsigned cpu : invocation.line.run.cpus) {
    if (!topology_.permits(cpu)) {
      throw UsageError(fmt::format("-c: there is no CPU {} for this process, which now has {}", cpu,
                                   fmt::join(topology_.bound_cpus(), ",")));
    }
  }
}

HostInfo Ranks::describe(int rank) const {
  const cli::RunOptions& options = invocation_.line.run;
  std::vector<unsigned> cpus = options.cpus.empty() ? topology_.bound_cpus() : options.cpus;
  if (options.cpus.size() > 1 && (options.local_ranks || options.loopback)) {
    cpus.clear();
    for (auto i = static_cast<std::size_t>(rank); i < options.cpus.size(); i += 2) {
      cpus.push_back(options.cpus[i]);
    }
  }
  HostInfo host = host::describe(topology_, rank, std::move(cpus), invocation_.registry.inventory.tuning_variables());
  host.libraries = invocation_.registry.libraries;
  return host;
}

run::Context Ranks::context(bootstrap::Bootstrap& bootstrap) const {
  const auto& launcher = invocation_.launcher;
  run::Context own{invocation_.registry, topology_, describe(bootstrap.rank()),
                   invocation_.line.run.loopback};
  if (launcher && launcher->size != 1) own.local_rank = launcher->local_rank;
  own.job = dynamic_cast<bootstrap::MpiJob*>(&bootstrap);
  if (bootstrap.rank() == 0 || own.job != nullptr) own.interrupted = interrupted;
  return own;
}

ExitCode Ranks::lead(bootstrap::Bootstrap& bootstrap, Agenda& agenda,
                     const std::string& launch) const {
  catch_interrupts();
  run::Session session(bootstrap, context(bootstrap), invocation_.line.timeout);
  session.keep_alive_during([&] { agenda.output.begin(launch, session.hosts()); });
  return app::lead(session, invocation_.line.run, agenda.plan, agenda.output, invocation_.console,
                   launch == "mpi");
}

ExitCode Ranks::follow(bootstrap::Bootstrap& bootstrap, bool is_server) const {
  run::Session session(bootstrap, context(bootstrap), invocation_.line.timeout);
  const Inventory& inventory = invocation_.registry.inventory;
  if (!is_server) return app::follow(session, inventory, {});
  const auto tell = [&](const Result& result) {
    session.keep_alive_during([&] { invocation_.console.tell(summary_of(result)); });
  };
  return app::follow(session, inventory, tell, invocation_.line.row);
}

void Ranks::dismiss(bootstrap::Bootstrap& bootstrap, ExitCode code) const {
  run::Session session(bootstrap, context(bootstrap), invocation_.line.timeout);
  run::Leader(session, false, false).dismiss(code);
}

}  // namespace perftest::app
