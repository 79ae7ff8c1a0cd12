#include "app/ranks.h"

#include <fmt/format.h>

#include <utility>

#include "app/interrupt.h"
#include "app/roles.h"
#include "host/describe.h"

namespace perftest::app {

Agenda::Agenda(const Invocation& invocation)
    : plan(cli::make_plan(invocation.line, invocation.registry.inventory)),
      output(invocation.console, invocation.line.run, plan) {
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
  if (options.cpus.size() > 1 && (options.pair || options.loopback)) {
    cpus.clear();
    for (auto i = static_cast<std::size_t>(rank); i < options.cpus.size(); i += 2) {
      cpus.push_back(options.cpus[i]);
    }
  }
  HostInfo host = host::describe(topology_, rank, std::move(cpus));
  host.libraries = invocation_.registry.libraries;
  return host;
}

run::Context Ranks::context(int rank) const {
  return {invocation_.registry, topology_, describe(rank), invocation_.line.run.loopback,
          invocation_.launcher && invocation_.launcher->size != 1 ? invocation_.launcher->local_rank
                                                                  : std::nullopt};
}

ExitCode Ranks::lead(bootstrap::Bootstrap& bootstrap, Agenda& agenda,
                     const std::string& launch) const {
  catch_interrupts();
  run::Context own = context(0);
  own.interrupted = interrupted;
  own.progress = [&](const Progress& progress) { agenda.output.show(progress); };
  run::Session session(bootstrap, std::move(own), invocation_.line.timeout);
  session.keep_alive_during([&] { agenda.output.begin(launch, {session.self(), session.peer()}); });
  return app::lead(session, agenda.plan, agenda.output, invocation_.console);
}

ExitCode Ranks::follow(bootstrap::Bootstrap& bootstrap, bool talkative) const {
  run::Session session(bootstrap, context(bootstrap.rank()), invocation_.line.timeout);
  return app::follow(session, invocation_.registry.inventory, [&](const Result& result) {
    if (talkative) invocation_.console.tell(summary_of(result));
  });
}

void Ranks::dismiss(bootstrap::Bootstrap& bootstrap, ExitCode code) const {
  run::Session(bootstrap, context(0), invocation_.line.timeout).give(code);
}

}  // namespace perftest::app
