#include "app/dry_run.h"

#include <algorithm>

#include "app/ranks.h"
#include "core/record.h"
#include "run/resolve.h"

namespace perftest::app {
namespace {

// With the transport's defaults, where this build can tell them. What `auto` means depends on the
// peer, and the hosts that run a row may have a transport that this one lacks.
Record planned_record(const Spec& spec, const device::Registry& registry) {
  Record record = record_of(spec);
  if (!spec.refusal.empty()) {
    mark_not_ok(record, RowStatus::skipped, spec.refusal);
    return record;
  }
  const device::Route* route = run::find_route(registry, spec.transport, spec, Role::initiator);
  if (route == nullptr) return record;
  Record resolved = record_of(
      spec,
      {.transport = route->transport,
       .size_bytes = spec.size_bytes,
       .senders = spec.senders,
       .blocks = spec.blocks,
       .fc_window = std::min(spec.fc_window.value_or(route->default_fc_window), spec.outstanding),
       .has_channels = route->has_channels,
       .disable_p2p = spec.disable_p2p && !route->is_p2p});
  resolved.threads = record.threads;  // no device has said how wide a warp is
  return resolved;
}

}  // namespace

ExitCode dry_run(const Invocation& invocation) {
  Agenda agenda(invocation);
  ResultCollector& collector = agenda.output;
  collector.begin("", {Ranks(invocation).describe(0)});
  for (std::size_t row = 0; row < agenda.plan.rows.size(); ++row) {
    collector.update(row, 0, planned_record(agenda.plan.rows[row].spec, invocation.registry));
    collector.close_row(row, true);
  }
  return collector.end({});
}

}  // namespace perftest::app
