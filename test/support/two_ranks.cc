#include "support/two_ranks.h"

#include <gtest/gtest.h>

#include <future>

#include "app/roles.h"
#include "bootstrap/loopback.h"
#include "host/describe.h"
#include "support/rows.h"

namespace perftest::test {

Outcome run_rows(std::string_view line, const backend::Registry& registry, const Adjust& adjust) {
  const cli::Plan plan = plan_of(line, registry.inventory);
  static const host::Topology topology;
  const auto context_of = [&](int rank) {
    run::Context context{registry, topology, host::describe(topology, rank, topology.bound_cpus())};
    if (adjust) adjust(context);
    return context;
  };

  Outcome outcome;
  auto ends = bootstrap::make_loopback();
  auto follower = std::async(std::launch::async, [&] {
    const auto end = std::move(ends[1]);
    run::Session session(*end, context_of(1), kDefaultTimeout);
    app::follow(session, registry.inventory,
                [&](const Result& result) { outcome.follower.push_back(result); });
  });
  const auto end = std::move(ends[0]);
  run::Session session(*end, context_of(0), kDefaultTimeout);
  for (const cli::Row& row : plan.rows) {
    session.give(row.recipe);
    outcome.leader.push_back(session.measure(row.spec));
  }
  session.give(ExitCode::success);
  follower.get();
  return outcome;
}

Result run_row(std::string_view line, const backend::Registry& registry, const Adjust& adjust) {
  const Outcome outcome = run_rows(line, registry, adjust);
  EXPECT_EQ(outcome.leader.size(), 1U) << line;
  EXPECT_EQ(outcome.leader.at(0).status, outcome.follower.at(0).status) << line;
  return outcome.leader.at(0);
}

Result run_row(std::string_view line, Model& model) {
  return run_row(std::string(line) + " --transport model", registry_with(model));
}

Figures figures_of(const Result& result) {
  if (result.status != RowStatus::ok) throw std::runtime_error(app::summary_of(result));
  return result.figures.value();
}

}  // namespace perftest::test
