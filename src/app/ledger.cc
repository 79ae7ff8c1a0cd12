#include "app/ledger.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "run/legacy_record.h"

namespace perftest::app {

Ledger::Ledger(const cli::Plan& plan, ResultCollector& output)
    : plan_(plan), output_(output), pools_(plan.rows.size()) {}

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
  running_ = row;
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
    output_.update(row, i, run::to_record(run::Rounds(pool[i]).finish()));
  }
  std::ranges::move(spans, std::back_inserter(spans_));
}

void Ledger::close_row(std::size_t row, const std::string& unrun, bool cut_off) {
  const std::lock_guard held(mutex_);
  if (pools_[row].empty()) {
    Record record = record_of(plan_.rows[row].spec);
    mark_not_ok(record, RowStatus::skipped, unrun);
    if (cut_off) record.add_note(Note::interrupted);
    output_.update(row, 0, record);
  }
  for (std::size_t i = 0; !unrun.empty() && i < pools_[row].size(); ++i) {
    Record record = run::to_record(pools_[row][i].finish());
    if (record.is_ok()) record.add_note(Note::interrupted);
    output_.update(row, i, record);
  }
  pools_[row].clear();
  output_.close_row(row, unrun.empty());
  ++closed_;
}

ExitCode Ledger::end() {
  const std::lock_guard held(mutex_);
  ended_ = true;
  return output_.end(spans_);
}

void Ledger::end_early(const std::function<void()>& leave) {
  const std::lock_guard held(mutex_);
  if (ended_) return;
  for (std::size_t row = closed_; row < pools_.size(); ++row) {
    const bool cut_off = row == running_;
    close_row(row, cut_off ? "interrupted, with no time left to verify it" : kInterruptedUnrun,
              cut_off);
  }
  end();
  leave();
}

}  // namespace perftest::app
