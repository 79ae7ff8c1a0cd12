// The ranks that this process plays, in any launch mode.
#pragma once

#include <string>
#include <vector>

#include "app/invocation.h"
#include "app/result_collector.h"
#include "bootstrap/bootstrap.h"
#include "cli/plan.h"
#include "core/errors.h"
#include "host/topology.h"
#include "run/context.h"

namespace perftest::app {

// All that can be wrong with the rows or the output is found on making this.
struct Agenda {
  Agenda(const Invocation& invocation, cli::Plan its_plan);
  explicit Agenda(const Invocation& invocation);

  cli::Plan plan;
  ResultCollector output;
};

class Ranks {
 public:
  // Throws UsageError if -c names a CPU that is not there.
  explicit Ranks(const Invocation& invocation);

  HostInfo describe(int rank) const;

  ExitCode lead(bootstrap::Bootstrap& bootstrap, Agenda& agenda, const std::string& launch) const;

  // A server, which has a terminal and a command line of its own, says how each row went.
  ExitCode follow(bootstrap::Bootstrap& bootstrap, bool is_server) const;

  // In place of lead(): only tells the other ranks to exit.
  void dismiss(bootstrap::Bootstrap& bootstrap, ExitCode code) const;

 private:
  run::Context context(bootstrap::Bootstrap& bootstrap) const;

  const Invocation& invocation_;
  host::Topology topology_;
};

}  // namespace perftest::app
