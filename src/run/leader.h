// Rank 0's side of a session: it gives the ranks their parts in a row, and puts their results
// together.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "run/schedule.h"
#include "run/session.h"

namespace perftest::run {

class Leader {
 public:
  // With `pools`, figures keep their distributions, for Rounds.
  Leader(Session& session, bool pools, bool traced);

  // Returns however the row goes: one result, or under --all-pairs one for each ordered pair.
  std::vector<Result> run(const Spec& spec, const RowOptions& recipe);

  // Tells all ranks to exit. If one is lost by now, that changes no result.
  void dismiss(ExitCode code);

  // Of all ranks so far.
  std::vector<TraceSpan> take_spans() { return std::exchange(spans_, {}); }

 private:
  struct Row {
    const Spec& spec;
    const RowOptions& recipe;
  };

  int ranks() const { return static_cast<int>(session_.hosts().size()); }
  std::string rank_count_fault(const Spec& spec) const;
  Part part_of(const Row& row, Berth berth) const;

  Result run_together(const Row& row);
  Result run_alone(const Row& row);
  Result run_ring(const Row& row);
  std::vector<Result> run_all_pairs(const Row& row);
  // The initiators' results, in the round's order.
  std::vector<Result> run_round(const Row& row, const Round& round);
  // What each rank that has a part makes of it.
  std::map<int, Result> conduct(const Row& row, const std::map<int, Part>& parts);
  Result keep(Account account);

  Session& session_;
  bool pools_;
  bool traced_;
  std::vector<TraceSpan> spans_;
};

}  // namespace perftest::run
