#include "app/ledger.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "run/outliers.h"

namespace perftest::app {

Ledger::Ledger(const cli::Plan& plan, const std::vector<HostInfo>& hosts, Output& output,
               Tally& tally)
    : plan_(plan), hosts_(hosts), output_(output), tally_(tally), pools_(plan.rows.size()) {}

bool Ledger::has_destination() const {
  const std::lock_guard held(mutex_);
  return output_.has_destination();
}

bool Ledger::wants_round(std::size_t row) const {
  const std::lock_guard held(mutex_);
  return pools_[row].empty() || std::ranges::any_of(pools_[row], &run::Rounds::wants_more);
}

void Ledger::start_round(std::size_t row, std::size_t round) {
  const std::lock_guard held(mutex_);
  output_.start_row(row, round);
}

void Ledger::show(const Progress& progress) {
  const std::lock_guard held(mutex_);
  output_.show(progress);
}

void Ledger::add_round(std::size_t row, std::vector<Result> results, std::vector<TraceSpan> spans) {
  const std::lock_guard held(mutex_);
  std::vector<run::Rounds>& pool = pools_[row];
  pool.resize(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (pool[i].wants_more()) pool[i].add(std::move(results[i]));
  }
  std::ranges::move(spans, std::back_inserter(spans_));
}

std::vector<Result> Ledger::so_far(std::size_t row) const {
  if (pools_[row].empty()) return {{plan_.rows[row].spec}};
  std::vector<Result> all;
  all.reserve(pools_[row].size());
  for (run::Rounds each : pools_[row]) all.push_back(each.finish());
  return all;
}

void Ledger::close_row(std::size_t row, const std::string& unrun, bool cut_off) {
  const std::lock_guard held(mutex_);
  const Spec& spec = plan_.rows[row].spec;
  if (!unrun.empty()) tally_.count_unrun();
  if (pools_[row].empty()) {
    Result result{spec, RowStatus::skipped, unrun};
    if (cut_off) result.notes.insert(Note::interrupted);
    return output_.add({{result}});
  }
  Outcome outcome{so_far(row)};
  pools_[row].clear();
  if (spec.pairing == Pairing::all_pairs) run::judge_pairs(outcome, hosts_);
  for (Result& result : outcome.results) {
    if (!unrun.empty() && result.figures) result.notes.insert(Note::interrupted);
    tally_.count(result);
  }
  output_.add(std::move(outcome));
}

void Ledger::keep_safe() {
  const std::lock_guard held(mutex_);
  output_.keep_safe([this](std::size_t row) { return so_far(row); });
}

void Ledger::end() {
  const std::lock_guard held(mutex_);
  ended_ = true;
  output_.end(spans_);
}

void Ledger::end_early(const std::function<void()>& leave) {
  const std::lock_guard held(mutex_);
  if (ended_) return;
  for (std::size_t row = output_.rows_added(); row < pools_.size(); ++row) {
    const bool cut_off = row == output_.running_row();
    close_row(row, cut_off ? "interrupted, with no time left to verify it" : kInterruptedUnrun,
              cut_off);
  }
  end();
  leave();
}

}  // namespace perftest::app
