#include "app/roles.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "app/deadline.h"
#include "app/interrupt.h"
#include "app/tally.h"
#include "cli/finish.h"
#include "run/leader.h"
#include "run/outliers.h"
#include "run/pooling.h"

namespace perftest::app {
namespace {

constexpr const char* kNotRun = "not run: interrupted";

// Empty if the next row can run.
std::string obstacle(const run::Session& session, const Output& output) {
  if (session.broken()) return "not run: the connection to the peer has ended";
  if (interrupted()) return kNotRun;
  if (!output.has_destination()) return "not run: results cannot be written";
  return {};
}

// One row's results, while its rounds come in.
class Pool {
 public:
  bool is_empty() const { return rounds_.empty(); }
  bool wants_more() const {
    return is_empty() || std::ranges::any_of(rounds_, &run::Rounds::wants_more);
  }

  void add(std::vector<Result> results) {
    rounds_.resize(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (rounds_[i].wants_more()) rounds_[i].add(std::move(results[i]));
    }
  }

  std::vector<Result> results() const {
    std::vector<Result> all;
    all.reserve(rounds_.size());
    for (run::Rounds each : rounds_) all.push_back(each.finish());
    return all;
  }

 private:
  std::vector<run::Rounds> rounds_;
};

// `unrun` says why the row did not get all its rounds, if it did not.
Outcome conclude(const Pool& pool, const Spec& spec, const std::string& unrun,
                 const run::Session& session, Tally& tally) {
  if (!unrun.empty()) tally.count_unrun();
  if (pool.is_empty()) return {{{spec, RowStatus::skipped, unrun}}};
  Outcome outcome{pool.results()};
  if (spec.spread == Spread::all_pairs) run::judge_pairs(outcome, session.hosts());
  for (Result& result : outcome.results) {
    if (!unrun.empty() && result.figures) result.notes.insert(Note::interrupted);
    tally.count(result);
  }
  return outcome;
}

// Adds what there is of the rows that have not ended.
void abandon_rows(const cli::Plan& plan, const std::vector<Pool>& pools,
                  const run::Session& session, Output& output, Tally& tally) {
  for (std::size_t row = output.rows_added(); row < pools.size(); ++row) {
    const bool cut_off = row == output.running_row();
    Outcome outcome =
        conclude(pools[row], plan.rows[row].spec,
                 cut_off ? "interrupted, with no time left to verify it" : kNotRun, session, tally);
    if (cut_off) outcome.results.front().notes.insert(Note::interrupted);
    output.add(std::move(outcome));
  }
}

}  // namespace

ExitCode lead(run::Session& session, const cli::RunOptions& options, const cli::Plan& plan,
              Output& output, Console& console, bool launched) {
  run::Leader leader(session, options.rounds > 1, options.trace.has_value());
  Tally tally({plan.is_batch && !options.strict, output.omits_reasons()});
  std::vector<Pool> pools(plan.rows.size());
  std::vector<TraceSpan> spans;
  const auto so_far = [&](std::size_t row) {
    return pools[row].is_empty() ? std::vector<Result>{{plan.rows[row].spec}}
                                 : pools[row].results();
  };

  std::optional<Deadline> deadline;
  if (launched) {
    deadline.emplace(std::chrono::milliseconds(800), [&] {
      const auto held = output.lock();
      if (output.has_ended()) return;
      abandon_rows(plan, pools, session, output, tally);
      output.end(spans);
      console.complain("interrupted");
      std::_Exit(static_cast<int>(ExitCode::failure));
    });
  }

  for (std::uint32_t round = 0; round < options.rounds; ++round) {
    if (!obstacle(session, output).empty()) round = options.rounds - 1;
    for (std::size_t index = 0; index < plan.rows.size(); ++index) {
      const cli::Row& row = plan.rows[index];
      const std::string unrun = obstacle(session, output);
      const bool runs = unrun.empty() && pools[index].wants_more();
      output.start_row(index, round);
      std::vector<Result> results = runs ? leader.run(row.spec, row.recipe) : std::vector<Result>();
      session.keep_alive_during([&] {
        const auto held = output.lock();
        if (runs) pools[index].add(std::move(results));
        std::ranges::move(leader.take_spans(), std::back_inserter(spans));
        if (round + 1 == options.rounds) {
          output.add(conclude(std::exchange(pools[index], {}), row.spec, unrun, session, tally));
        }
        if (runs) output.keep_safe(so_far);
      });
    }
  }
  session.keep_alive_during([&] {
    const auto held = output.lock();
    output.end(spans);
  });

  ExitCode code = tally.close();
  const std::vector<std::string>& complaints = tally.complaints();
  for (const std::string& complaint : complaints) console.complain(complaint);
  if (code == ExitCode::failure && interrupted()) console.complain("interrupted");
  if (output.failed()) code = ExitCode::failure;
  leader.dismiss(code);
  if (!session.broken()) return code;
  const auto tells = [&](const std::string& complaint) {
    return complaint.ends_with(session.loss());
  };
  if (std::ranges::none_of(complaints, tells)) console.complain(session.loss());
  return ExitCode::failure;
}

ExitCode follow(run::Session& session, const Inventory& inventory,
                const std::function<void(const Result&)>& on_result, const cli::Settings& own) {
  for (;;) {
    const run::Order order = session.take();
    if (const auto* code = std::get_if<ExitCode>(&order)) return *code;
    const auto& part = std::get<run::Part>(order);
    try {
      const Result result = session.play(part, cli::follow_recipe(part.recipe, inventory, own));
      if (on_result) on_result(result);
    } catch (const UsageError& error) {
      session.refuse(part, error.what());
    }
  }
}

}  // namespace perftest::app
