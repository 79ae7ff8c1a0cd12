#include "app/rounds.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "app/interrupt.h"
#include "run/pooling.h"

namespace perftest::app {
namespace {

// One row of the plan, over all rounds.
class RepeatedRow {
 public:
  RepeatedRow(control::EventLoop& loop, ResultCollector& results, const Row& row,
              std::size_t number, std::uint32_t rounds)
      : loop_(loop), results_(results), row_(row), number_(number), rounds_(rounds) {}

  bool wants_more() const { return !has_begun_ || !pools_.empty(); }

  void run_round(run::Coordinator& coordinator, std::uint32_t round) {
    results_.start_row(number_, round);
    const auto add = [&](std::size_t index, Measurement measurement, bool was_started) {
      run::Rounds& pool = pools_.try_emplace(index, row_.spec, rounds_ > 1).first->second;
      pool.add(std::move(measurement), was_started);
      is_complete_ = is_complete_ && was_started;
      // A record lists its rounds, so saving it after each of very many would take ever longer.
      const bool is_final = !pool.wants_more() || round + 1 == rounds_;
      if (!is_final && !row_.spec.every && round % (round / 1000 + 1) != 0) return;
      Record record = pool.record();
      // The note stays in the saved file only if the run is killed before its last round.
      if (!is_final) record.add_note(Note::interrupted);
      update(index, record);
      if (is_final) pools_.erase(index);
    };
    coordinator.run(
        row_.spec, row_.options, round,
        {.add = add,
         .wants = [&](std::size_t index) { return round == 0 || pools_.contains(index); },
         .show_progress =
             [&](const Progress& progress) { loop_.run_during([&] { results_.show(progress); }); },
         .add_points =
             [&](std::size_t index, const Record& planned, std::span<const PointFigures> points) {
               loop_.run_during([&] { results_.add_points(number_, index, planned, points); });
             }});
    has_begun_ = true;
  }

  // The row gets no more rounds. Those that it has had stand.
  void cut_short(const std::string& why) {
    is_complete_ = false;
    if (!std::exchange(has_begun_, true)) {
      Record record = record_of(row_.spec);
      mark_not_ok(record, RowStatus::skipped, why);
      update(0, record);
    }
    for (auto& [index, pool] : std::exchange(pools_, {})) {
      pool.cut_short();
      update(index, pool.record());
    }
  }

  void close() {
    loop_.run_during([&] { results_.close_row(number_, is_complete_); });
  }

 private:
  void update(std::size_t index, const Record& record) {
    loop_.run_during([&] { results_.update(number_, index, record); });
  }

  control::EventLoop& loop_;
  ResultCollector& results_;
  const Row& row_;
  std::size_t number_;
  std::uint32_t rounds_;
  std::map<std::size_t, run::Rounds> pools_;  // of the results that want more rounds, by index
  bool has_begun_ = false;
  bool is_complete_ = true;
};

// Empty if the next row can run.
std::string why_run_ends(const ResultCollector& results) {
  if (interrupted()) return "not run: interrupted";
  if (!results.has_destination()) return "not run: results cannot be written";
  return {};
}

}  // namespace

void run_rounds(control::EventLoop& loop, run::Coordinator& coordinator, const cli::Plan& plan,
                std::uint32_t rounds, ResultCollector& results) {
  std::vector<RepeatedRow> rows;
  rows.reserve(plan.rows.size());
  for (const Row& row : plan.rows) rows.emplace_back(loop, results, row, rows.size(), rounds);

  for (std::uint32_t round = 0; round < rounds; ++round) {
    if (!why_run_ends(results).empty()) round = rounds - 1;
    for (RepeatedRow& row : rows) {
      if (row.wants_more()) {
        const std::string why = why_run_ends(results);
        why.empty() ? row.run_round(coordinator, round) : row.cut_short(why);
      }
      if (round + 1 == rounds) row.close();
    }
  }
}

}  // namespace perftest::app
