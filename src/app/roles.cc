#include "app/roles.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "app/deadline.h"
#include "app/interrupt.h"
#include "app/ledger.h"
#include "cli/finish.h"
#include "run/leader.h"

namespace perftest::app {
namespace {

// Empty if the next row can run.
std::string obstacle(const run::Session& session, const Ledger& ledger) {
  if (session.broken()) return "not run: the connection to the peer has ended";
  if (interrupted()) return kInterruptedUnrun;
  if (!ledger.has_destination()) return "not run: results cannot be written";
  return {};
}

void run_rounds(run::Session& session, run::Leader& leader, std::uint32_t rounds,
                const cli::Plan& plan, Ledger& ledger) {
  for (std::uint32_t round = 0; round < rounds; ++round) {
    if (!obstacle(session, ledger).empty()) round = rounds - 1;
    for (std::size_t index = 0; index < plan.rows.size(); ++index) {
      const cli::Row& row = plan.rows[index];
      const std::string unrun = obstacle(session, ledger);
      const bool runs = unrun.empty() && ledger.wants_round(index);
      ledger.start_round(index, round);
      if (runs) {
        std::vector<Result> results = leader.run(row.spec, row.recipe);
        ledger.add_round(index, std::move(results), leader.take_spans());
      }
      session.keep_alive_during([&] {
        if (round + 1 == rounds) ledger.close_row(index, unrun);
      });
    }
  }
}

}  // namespace

ExitCode lead(run::Session& session, const cli::RunOptions& options, const cli::Plan& plan,
              ResultCollector& output, Console& console, bool launched) {
  Ledger ledger(plan, output);
  run::Leader leader(session, options.rounds > 1, options.trace.has_value());
  session.send_progress_to([&](const Progress& progress) { ledger.show(progress); });
  const auto leave = [&] {
    console.complain("interrupted");
    std::_Exit(static_cast<int>(ExitCode::failure));
  };
  std::optional<Deadline> deadline;
  if (launched) deadline.emplace(std::chrono::milliseconds(800), [&] { ledger.end_early(leave); });
  run_rounds(session, leader, options.rounds, plan, ledger);
  ExitCode code = ExitCode::failure;
  session.keep_alive_during([&] { code = ledger.end(); });
  if (code == ExitCode::failure && interrupted()) console.complain("interrupted");
  leader.dismiss(code);
  if (!session.broken()) return code;
  console.complain(session.loss());
  return ExitCode::failure;
}

ExitCode follow(run::Session& session, const Inventory& inventory,
                const std::function<void(const Result&)>& on_result, const cli::Settings& own) {
  for (;;) {
    const run::Order order = session.take();
    if (const auto* code = std::get_if<ExitCode>(&order)) return *code;
    const auto& part = std::get<run::Part>(order);
    try {
      const Result result = session.play(part, cli::spec_from_options(part.recipe, inventory, own));
      if (on_result) on_result(result);
    } catch (const UsageError& error) {
      session.refuse(part, error.what());
    }
  }
}

}  // namespace perftest::app
