#include "app/dry_run.h"

#include <utility>

#include "app/ranks.h"
#include "run/resolve.h"

namespace perftest::app {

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
