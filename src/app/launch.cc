#include "app/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "app/interrupt.h"
#include "app/launched.h"
#include "app/ranks.h"
#include "bootstrap/loopback.h"
#include "bootstrap/pair.h"
#include "bootstrap/tcp.h"
#include "cli/finish.h"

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
  const auto is_for_all = [](const cli::Row& row) { return row.spec.test->participants != Participants::pair; };
  const auto has_no_client = [](const cli::Row& row) {
    const Spec& spec = row.spec;
    return spec.pairing == Pairing::itself || spec.transport == "mpi" || spec.transport == "shmem";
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

}  // namespace

ExitCode launch(const Invocation& invocation) {
  host::raise_open_file_limit();
  const cli::RunOptions& options = invocation.line.run;
  const Ranks ranks(invocation);
  if (is_rank_of_job(invocation)) return as_rank_of_job(invocation, ranks);
  if (options.local_ranks) return as_pair(invocation, ranks);
  if (options.loopback) return as_loopback(invocation, ranks);
  if (options.host) return as_client(invocation, ranks);
  return as_server_or_alone(invocation, ranks);
}

}  // namespace perftest::app
