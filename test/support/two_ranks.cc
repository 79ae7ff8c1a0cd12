#include "support/two_ranks.h"

#include <gtest/gtest.h>

#include <future>

#include "app/roles.h"
#include "host/describe.h"
#include "run/leader.h"
#include "run/legacy_record.h"
#include "support/rows.h"
#include "support/thread_ranks.h"

namespace perftest::test {

Results run_rows(std::string_view line, const device::Registry& registry, const Adjust& adjust,
                 int ranks) {
  const cli::Plan plan = plan_of(line, registry.inventory);
  static const host::Topology topology;
  const auto context_of = [&](int rank) {
    run::Context context{registry, topology,
                         host::describe(topology, rank, topology.bound_cpus(),
                                        registry.inventory.tuning_variables())};
    if (adjust) adjust(context);
    return context;
  };

  Results results;
  auto ends = make_thread_ranks(ranks);
  std::vector<std::future<void>> followers;
  for (int rank = 1; rank < ranks; ++rank) {
    followers.push_back(std::async(std::launch::async, [&, rank] {
      const auto end = std::move(ends[static_cast<std::size_t>(rank)]);
      run::Session session(*end, context_of(rank), kDefaultTimeout);
      try {
        app::follow(session, registry.inventory, [&](const Result& result) {
          if (rank == ranks - 1) results.follower.push_back(result);
        });
      } catch (const PeerLost& lost) {
        if (rank == ranks - 1) results.follower.push_back({{}, RowStatus::failed, lost.what()});
      }
    }));
  }
  {
    const auto end = std::move(ends[0]);
    run::Session session(*end, context_of(0), kDefaultTimeout);
    run::Leader leader(session, false, false);
    for (const cli::Row& row : plan.rows) {
      for (Result& result : leader.run(row.spec, row.options))
        results.leader.push_back(std::move(result));
    }
    leader.dismiss(ExitCode::success);
  }
  for (std::future<void>& follower : followers) follower.get();
  return results;
}

Result run_row(std::string_view line, const device::Registry& registry, const Adjust& adjust) {
  const Results results = run_rows(line, registry, adjust);
  EXPECT_EQ(results.leader.size(), 1U) << line;
  for (const Result& result : results.follower)
    EXPECT_EQ(results.leader.at(0).status, result.status) << line;
  return results.leader.at(0);
}

Result run_row(std::string_view line, Model& model) {
  return run_row(std::string(line) + " --transport model", registry_with(model));
}

Figures figures_of(const Result& result) {
  if (result.status != RowStatus::ok) throw std::runtime_error(summary_of(run::to_record(result)));
  return result.figures.value();
}

}  // namespace perftest::test
