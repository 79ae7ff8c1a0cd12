#include "run/leader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "run/link.h"
#include "run/messages.h"
#include "run/placement.h"
#include "run/pooling.h"

namespace perftest::run {
namespace {

Berth whole(const HostInfo& host) {
  return {host.cpus, std::min(host.cores, static_cast<std::uint32_t>(host.cpus.size()))};
}

}  // namespace

Leader::Leader(Session& session, bool pools, bool traced)
    : session_(session), pools_(pools), traced_(traced) {}

std::vector<Result> Leader::run(const Spec& spec, const RowOptions& recipe) {
  if (std::string reason = spec.refusal.empty() ? rank_count_fault(spec) : spec.refusal;
      !reason.empty()) {
    return {{spec, RowStatus::skipped, std::move(reason)}};
  }
  const Row row{spec, recipe};
  if ((spec.test->participants == Participants::all)) return {run_together(row)};
  if (ranks() == 1 || spec.pairing == Pairing::itself) return {run_alone(row)};
  if (spec.test->shows_values) return {run_ring(row)};
  if (spec.pairing == Pairing::all_pairs) return run_all_pairs(row);
  if (spec.pairing == Pairing::multi_pair) return {pool_pairs(run_round(row, halves(ranks())))};
  return run_round(row, {{0, ranks() - 1}});
}

// Empty if the number suits the row.
std::string Leader::rank_count_fault(const Spec& spec) const {
  if (spec.pairing == Pairing::itself) return {};
  if (ranks() < (spec.pairing == Pairing::first_last ? spec.test->ranks_needed : 2)) {
    const bool launched = spec.transport == "mpi" || spec.transport == "shmem";
    return fmt::format("{} needs 2 ranks and has 1; use `{} -np 2 perftest ...`{}", spec.test->name,
                       spec.transport == "shmem" ? "oshrun" : "mpirun",
                       launched ? "" : ", or --pair");
  }
  if (spec.pairing == Pairing::multi_pair && ranks() % 2 != 0) {
    return fmt::format("--multi-pair needs an even number of ranks and has {}", ranks());
  }
  return {};
}

Part Leader::part_of(const Row& row, Berth berth) const {
  const bool pooled = row.spec.pairing == Pairing::multi_pair || row.spec.test->shows_values;
  return {row.recipe, std::move(berth), std::nullopt, Role::initiator, pools_ || pooled, traced_};
}

Result Leader::run_together(const Row& row) {
  std::vector<const HostInfo*> hosts;
  for (const HostInfo& host : session_.hosts()) hosts.push_back(&host);
  std::map<int, Part> parts;
  for (Berth& berth : share_out(hosts)) {
    Part part = part_of(row, std::move(berth));
    if (!parts.empty()) part.role = Role::target;
    parts.emplace(parts.size(), std::move(part));
  }
  return conduct(row, parts).at(0);
}

Result Leader::run_alone(const Row& row) {
  Part part = part_of(row, whole(session_.hosts().front()));
  part.peer = session_.hosts().front();
  Result result = keep(session_.perform_both(part, row.spec));
  if (session_.broken()) session_.loss_ = result.reason;
  return result;
}

Result Leader::run_ring(const Row& row) {
  std::vector<Result> results;
  for (const Round& round : ring(ranks())) {
    for (Result& result : run_round(row, round)) results.push_back(std::move(result));
  }
  return pool_pairs(results);
}

std::vector<Result> Leader::run_all_pairs(const Row& row) {
  std::vector<Result> results;
  for (int number = 0; number < meeting_count(ranks()); ++number) {
    Round round = meetings(ranks(), number);
    for (int direction = 0; direction < 2; ++direction) {
      for (Result& result : run_round(row, round)) results.push_back(std::move(result));
      for (Pair& pair : round) std::swap(pair.initiator, pair.target);
    }
  }
  std::ranges::sort(results, {}, &Result::ranks);
  return results;
}

std::vector<Result> Leader::run_round(const Row& row, const Round& round) {
  std::vector<const HostInfo*> hosts;
  for (const Pair& pair : round) {
    for (const int rank : {pair.initiator, pair.target}) {
      hosts.push_back(&session_.hosts()[static_cast<std::size_t>(rank)]);
    }
  }
  // A pair on its own places its threads better than halves of the CPUs would.
  const std::vector<Berth> berths =
      round.size() > 1 ? share_out(hosts) : std::vector{whole(*hosts[0]), whole(*hosts[1])};
  std::map<int, Part> parts;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    Part part = part_of(row, berths[i]);
    part.peer = *hosts[i ^ 1U];
    part.peer->cpus = berths[i ^ 1U].cpus;
    part.role = i % 2 == 0 ? Role::initiator : Role::target;
    parts.emplace(hosts[i]->rank, std::move(part));
  }

  std::map<int, Result> by_rank = conduct(row, parts);
  std::vector<Result> results;
  for (const Pair& pair : round) {
    results.push_back(std::move(by_rank.at(pair.initiator)));
    results.back().ranks = {pair.initiator, pair.target};
  }
  return results;
}

std::map<int, Result> Leader::conduct(const Row& row, const std::map<int, Part>& parts) {
  const std::function<bool()>& interrupted = session_.context_.interrupted;
  Result absent{row.spec, RowStatus::skipped, "not run: the connection to the peer has ended"};
  std::map<int, Result> results;
  const auto hear = [&](int rank) {
    Account account = decode_account(session_.links_.to(rank).await("account"), row.spec);
    const bool owes_figures = parts.at(rank).peer && parts.at(rank).role == Role::initiator;
    if (owes_figures && account.result.status == RowStatus::ok && !account.result.figures) {
      throw Malformed();
    }
    if (account.fatal) session_.break_off();
    results.emplace(rank, keep(std::move(account)));
  };

  try {
    if (interrupted && interrupted()) {
      absent.reason = "interrupted in set-up";
      absent.notes = {Note::interrupted};
    } else if (!session_.broken()) {
      for (const auto& entry : parts) {
        const int rank = entry.first;
        if (rank != 0)
          session_.talk(rank,
                        [&] { session_.links_.to(rank).send("order", encode(entry.second)); });
      }
      for (const auto& entry : parts) {
        const int rank = entry.first;
        rank == 0 ? void(results.emplace(0, keep(session_.perform(entry.second, row.spec))))
                  : session_.talk(rank, [&] { hear(rank); });
        if (!session_.broken()) continue;
        absent = {row.spec, RowStatus::failed, results.at(rank).reason};
        break;
      }
    }
  } catch (const PeerLost& lost) {
    absent = {row.spec, RowStatus::failed, lost.what()};
  }
  if (absent.status == RowStatus::failed) session_.loss_ = absent.reason;
  for (const auto& [rank, part] : parts) results.emplace(rank, absent);
  return results;
}

Result Leader::keep(Account account) {
  spans_.insert(spans_.end(), account.spans.begin(), account.spans.end());
  return std::move(account.result);
}

void Leader::dismiss(ExitCode code) {
  try {
    for (int rank = 1; rank < ranks() && !session_.broken(); ++rank) {
      session_.talk(rank, [&] { session_.links_.to(rank).send("order", encode(code)); });
    }
    // Closing a socket can discard what the other end has yet to read.
    for (int rank = 1; rank < ranks() && !session_.broken(); ++rank) {
      session_.talk(rank, [&] { session_.links_.to(rank).await("goodbye"); });
      session_.links_.close(rank);
    }
  } catch (const PeerLost& lost) {
    session_.loss_ = lost.what();
  }
}

}  // namespace perftest::run
