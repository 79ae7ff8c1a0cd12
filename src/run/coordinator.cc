#include "run/coordinator.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/rails.h"
#include "run/pooling.h"

namespace perftest::run {
namespace {

void add_variables(HostInfo& host, const Variables& variables) {
  for (const auto& [name, value] : variables) host.environment[name] = value;
}

// The hosts as workers that start with `variables` find them. Empty if there are no variables.
std::vector<HostInfo> hosts_with(const std::vector<HostInfo>& hosts, const Variables& variables) {
  if (variables.empty()) return {};
  std::vector<HostInfo> tuned = hosts;
  for (HostInfo& host : tuned) add_variables(host, variables);
  return tuned;
}

// Splits a set of --all-pairs where its pairs would slow each other.
std::vector<PairSet> turns_of(const PairSet& set, const Spec& spec, bool is_one_machine,
                              const Cluster& cluster) {
  // The GPUs of one host share PCIe switches and the host's memory.
  if (spec.uses_gpu() && is_one_machine) {
    std::vector<PairSet> turns;
    turns.reserve(set.size());
    for (const Pair& pair : set) turns.push_back({pair});
    return turns;
  }
  if (spec.pattern == Pattern::stream) return take_turns_at_cards(set, cluster);
  return {set};
}

}  // namespace

Coordinator::Coordinator(control::EventLoop& loop, control::Channel& channel, Config config)
    : config_(std::move(config)), tasks_(loop, channel, config_.tasks) {
  // A rank that never joined has not said what it has. Its groups are drawn up, but never run.
  for (HostInfo& host : config_.hosts) {
    if (host.cpus.empty()) host.cpus = {0};
  }
}

void Coordinator::run(const Spec& spec, const RowOptions& options, std::uint32_t round,
                      const RowSink& sink) {
  std::string refusal = spec.refusal.empty() ? why_rank_count_is_wrong(spec) : spec.refusal;
  const bool may_use_mpi = config_.uses_mpi && config_.uses_mpi(spec);
  if (refusal.empty() && may_use_mpi && !spec.variables.empty() &&
      !config_.can_do_without_mpi(spec)) {
    refusal =
        "the row needs MPI, which starts only once in a job, so a variable cannot change; compare "
        "two values with --ab";
  }
  if (!refusal.empty())
    return sink.add(0, without_figures(spec, RowStatus::skipped, refusal), true);

  const std::vector<HostInfo> tuned_hosts = hosts_with(config_.hosts, spec.variables);
  const std::vector<HostInfo>& hosts = spec.variables.empty() ? config_.hosts : tuned_hosts;

  RowRun row{spec, options, hosts, round, sink, may_use_mpi && spec.variables.empty()};
  settle_mpi(row);
  const auto run_group = [&](Assignment assignment) {
    if (spec.load) return run_with_load(row, std::move(assignment));
    tasks_.run_groups(row, {std::move(assignment)}, sink);
  };
  const host::NetworkChoice network(spec, config_.inventory);
  const Participants participants = spec.test->participants;
  if (participants == Participants::all) return run_group(assign_all(hosts, network));
  if (spec.self_endpoint) return run_group(assign_to_itself(hosts.front()));
  if (ranks() == 1 || spec.pairing == Pairing::itself) {
    return run_group(assign_pairs(hosts, {{0, 0}}).front());
  }
  if (participants == Participants::ring) return run_ring(row);
  if (spec.pairing == Pairing::all_pairs) return run_all_pairs(row);
  if (spec.pairing == Pairing::multi_pair)
    return run_group(assign_halves(hosts, network, spec.reverse));
  const Pair pair = spec.reverse ? Pair{ranks() - 1, 0} : Pair{0, ranks() - 1};
  run_group(assign_pairs(hosts, {pair}).front());
}

void Coordinator::run_on(const Spec& spec, const RowOptions& options, std::uint32_t round,
                         const std::vector<std::vector<int>>& groups,
                         const std::map<int, Variables>& variables, const RowSink& sink) {
  const host::NetworkChoice network(spec, config_.inventory);
  std::vector<Assignment> assignments;
  for (const std::vector<int>& group : groups) {
    std::vector<HostInfo> members;
    std::map<int, Variables> own_variables;
    for (const int rank : group) {
      members.push_back(config_.hosts.at(static_cast<std::size_t>(rank)));
      if (!variables.contains(rank)) continue;
      own_variables[rank] = variables.at(rank);
      add_variables(members.back(), variables.at(rank));
    }
    assignments.push_back(
        spec.test->participants == Participants::all ? assign_all(members, network)
        : spec.pairing == Pairing::multi_pair        ? assign_halves(members, network)
                                                     : assign_pairs(members, {{0, 1}}).front());
    assignments.back().variables = std::move(own_variables);
  }
  RowRun row{spec, options, config_.hosts, round, sink, config_.uses_mpi && config_.uses_mpi(spec)};
  settle_mpi(row);
  tasks_.run_groups(row, std::move(assignments), sink);
}

// Starts MPI for a row that may use it, and leaves it out of one that can do without if it has not.
void Coordinator::settle_mpi(RowRun& row) {
  if (row.uses_mpi) tasks_.start_mpi(config_.mpi_needs);
  // The rounds of a row are pooled, so a later one must not change its transport.
  const bool lacks_mpi =
      tasks_.mpi_did_not_start() || (row.round == 0 && tasks_.has_rank_without_mpi());
  if (lacks_mpi && config_.can_do_without_mpi && config_.can_do_without_mpi(row.spec)) {
    row.uses_mpi = false;
  }
}

// Empty if the number suits the row.
std::string Coordinator::why_rank_count_is_wrong(const Spec& spec) const {
  if (spec.pairing == Pairing::itself) return {};
  if (ranks() < (spec.pairing == Pairing::first_last ? spec.test->ranks_needed : 2)) {
    const TransportInfo* transport = config_.inventory.find_transport(spec.transport);
    const std::string launcher = transport != nullptr ? transport->launcher : "";
    return fmt::format("{} needs 2 ranks and has 1; use `{} -np 2 perftest ...`{}", spec.test->name,
                       launcher.empty() ? "mpirun" : launcher,
                       launcher.empty() ? ", or --pair" : "");
  }
  if (spec.pairing == Pairing::multi_pair && ranks() % 2 != 0) {
    return fmt::format("--multi-pair needs an even number of ranks and has {}", ranks());
  }
  return {};
}

void Coordinator::run_ring(const RowRun& row) {
  std::vector<Measurement> pairs;
  bool were_all_started = true;
  for (const PairSet& set : ring(ranks())) {
    const std::size_t first = pairs.size();
    pairs.resize(first + set.size());
    tasks_.run_groups(row, assign_pairs(row.hosts, set, {row.spec, config_.inventory}),
                      {.add = [&](std::size_t group, Measurement measurement, bool was_started) {
                        pairs[first + group] = std::move(measurement);
                        were_all_started = were_all_started && was_started;
                      }});
  }
  // A failure counts, though it has kept a later pair from starting.
  Measurement pooled = pool_sequence(pairs);
  const bool has_failed = pooled.record.status == RowStatus::failed;
  row.sink.add(0, std::move(pooled), were_all_started || has_failed);
}

void Coordinator::run_all_pairs(const RowRun& row) {
  const auto index_of = [this](const Pair& pair) {
    return static_cast<std::size_t>(pair.initiator) * (config_.hosts.size() - 1) +
           static_cast<std::size_t>(pair.target - (pair.target > pair.initiator ? 1 : 0));
  };
  const auto run_together = [&](const PairSet& set) {
    RowSink sink;
    sink.add = [&](std::size_t group, Measurement measurement, bool was_started) {
      row.sink.add(index_of(set[group]), std::move(measurement), was_started);
    };
    sink.add_points = [&](std::size_t group, const Record& planned,
                          std::span<const PointFigures> points) {
      row.sink.add_points(index_of(set[group]), planned, points);
    };
    tasks_.run_groups(row, assign_pairs(row.hosts, set, {row.spec, config_.inventory}), sink);
  };
  const bool is_one_machine = std::ranges::all_of(config_.hosts, [&](const HostInfo& host) {
    return host.machine_id == config_.hosts.front().machine_id;
  });
  const Cluster cluster = host::find_rails(row.hosts, config_.inventory.device_variable());
  for (int number = 0; number < meeting_count(ranks()); ++number) {
    for (const bool reversed : {false, true}) {
      PairSet set;
      for (const Pair& met : meetings(ranks(), number)) {
        const Pair pair = reversed ? Pair{met.target, met.initiator} : met;
        if (row.sink.wants(index_of(pair))) set.push_back(pair);
      }
      for (const PairSet& turn : turns_of(set, row.spec, is_one_machine, cluster))
        run_together(turn);
    }
  }
}

// Measures the row twice: alone, and then beside its load.
void Coordinator::run_with_load(const RowRun& row, Assignment assignment) {
  std::optional<Measurement> idle;
  tasks_.run_groups(row, {assignment},
                    {.add = [&](std::size_t, Measurement measurement, bool was_started) {
                      if (!measurement.totals)
                        return row.sink.add(0, std::move(measurement), was_started);
                      idle = std::move(measurement);
                    }});
  if (!idle) return;

  const Row& load = *row.spec.load;
  LoadPlan plan = plan_load(load.spec, idle->record, config_.hosts, {load.spec, config_.inventory});
  LoadTotals totals{idle->totals.value(), 0, plan.pattern, plan.ranks, plan.shares_cpus};
  if (plan.shares_cpus) mark_as_crowded(assignment);
  const RowRun load_row{load.spec, load.options, config_.hosts, row.round, row.sink, false, true};
  Measurement loaded = tasks_.run_beside(row, std::move(assignment), load_row, std::move(plan));
  if (loaded.load) totals.load_bytes = loaded.load->load_bytes;
  loaded.load = std::move(totals);
  row.sink.add(0, std::move(loaded), true);
}

}  // namespace perftest::run
