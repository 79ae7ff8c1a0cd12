#include "analysis/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/settings.h"
#include "core/metric.h"

namespace perftest::analysis {
namespace {

bool is_ok(const Record* result) { return result != nullptr && result->is_ok(); }

// The rows of one side, by the results that stand for them.
class SideRows {
 public:
  struct Row {
    std::vector<const Record*> by_run;
    const Document* document;  // of the result that stands for the row
  };

  // With `shows_failure`, a row that failed in any run counts as failed.
  SideRows(const RunSet& set, bool shows_failure) {
    const auto has_failed = [](const Record* each) {
      return each != nullptr && each->status == RowStatus::failed;
    };
    for (RowRuns& row : rows_of(set)) {
      const auto failure = std::ranges::find_if(row.by_run, has_failed);
      const std::size_t run = shows_failure && failure != row.by_run.end()
                                  ? static_cast<std::size_t>(failure - row.by_run.begin())
                                  : row.typical_run();
      results_.push_back(row.by_run[run]);
      rows_.emplace(results_.back(), Row{std::move(row.by_run), &set.runs[run]});
    }
    rows_.emplace(nullptr, Row{{}, nullptr});
  }

  Records results() const { return results_; }
  // For null, a row without runs.
  const Row& of(const Record* result) const { return rows_.at(result); }

 private:
  std::vector<const Record*> results_;
  std::map<const Record*, Row> rows_;
};

// Nothing for a row that is to be judged by its figures.
std::optional<Change> change_of_status(const Match& match, Gate gate) {
  if (match.before == nullptr) return Change::only_new;
  if (match.after == nullptr) return Change::only_old;
  if (!match.before->is_ok()) return match.after->is_ok() ? Change::fixed : Change::unmeasured;
  if (match.after->status == RowStatus::failed) return Change::failed;
  if (!match.after->is_ok()) return Change::unmeasured;
  if (!is_judged_by_speed(*match.after)) return Change::same;
  const std::optional<Headline> was = gated_figure(*match.before, gate);
  const std::optional<Headline> is = gated_figure(*match.after, gate);
  if (!was || !is || was->metric != is->metric) return Change::unmeasured;
  return std::nullopt;
}

// `before` and `after` are by run, and null where a run lacks the row.
Judgement judge_figures(const Judge& judge, Metric metric, Records before, Records after,
                        bool is_paired) {
  const auto has_figure = [&](const Record* result) {
    const auto figure =
        result != nullptr ? gated_figure(*result, judge.estimator.gate) : std::nullopt;
    return figure && figure->metric == metric;
  };
  std::vector<const Record*> was;
  std::vector<const Record*> is;
  if (!is_paired) {
    std::ranges::copy_if(before, std::back_inserter(was), has_figure);
    std::ranges::copy_if(after, std::back_inserter(is), has_figure);
    return judge.of_runs(was, is);
  }
  for (std::size_t pair = 0; pair < before.size(); ++pair) {
    if (!has_figure(before[pair]) || !has_figure(after[pair])) continue;
    was.push_back(before[pair]);
    is.push_back(after[pair]);
  }
  return judge.of_pairs(was, is);
}

// The row must have run. The first release saved only the senders.
std::string spell_shape(const Record& row) {
  const std::uint64_t threads = row.threads.value_or(row.senders.value_or(1));
  return fmt::format("-L {} -T {}:{}{}", row.level, threads, row.blocks.value_or(1),
                     row.split ? " --split" : "");
}

// Empty unless just one of the two is the first release's collective.
std::string remark_on_collective(const Record& before, const Record& after) {
  const bool is_old = is_collective_of_first_release(before);
  if (!before.across_ranks || !after.across_ranks ||
      is_old == is_collective_of_first_release(after)) {
    return {};
  }
  return fmt::format("{}: measured as --with-counts now does", is_old ? "old" : "new");
}

// The median over the runs that measured a latency. 0 if none did.
double typical_p99_us(Records runs) {
  std::vector<double> values;
  for (const Record* run : runs) {
    const auto figure = run != nullptr ? gated_figure(*run, Gate::p99) : std::nullopt;
    if (figure && figure->metric == Metric::latency) values.push_back(figure->value);
  }
  return values.empty() ? 0 : upper_median_of(values);
}

std::string remark_on_tail(Records before, Records after) {
  constexpr double kMuchWorse = 2;
  const double was = typical_p99_us(before);
  const double is = typical_p99_us(after);
  if (was == 0 || is < kMuchWorse * was) return {};
  return fmt::format("tail: p99 was {}, is {}", format_figure(Metric::latency, was),
                     format_figure(Metric::latency, is));
}

std::string remark_on_gaps(Records runs) {
  const auto measured = std::ranges::count_if(runs, is_ok);
  if (measured == 0 || measured == std::ssize(runs)) return {};
  return fmt::format("measured in only {} of {} runs", measured, runs.size());
}

std::string remark_on_disturbance(Records runs) {
  const auto is_disturbed = [](const Record* run) {
    return run != nullptr && run->has_note(Note::disturbed);
  };
  const auto first = std::ranges::find_if(runs, is_disturbed);
  if (first == runs.end()) return {};
  std::string text = "disturbed";
  if (runs.size() > 1) {
    text +=
        fmt::format(" in {} of {} runs", std::ranges::count_if(runs, is_disturbed), runs.size());
  }
  const std::optional<Disturbance>& disturbance = (*first)->disturbance;
  return disturbance ? fmt::format("{}, as {}", text, describe(*disturbance)) : text;
}

// Such as "-O 16" for a row that differs from the other only in that.
std::string spell_own_settings(const Record& own, const Record& other) {
  Settings settings = settings_of(own);
  const Settings others = settings_of(other);
  std::erase_if(settings, [&](const auto& entry) {
    const auto found = others.find(entry.first);
    return found != others.end() && found->second == entry.second;
  });
  const auto value_of = [&](std::string_view key) {
    return settings.contains(key) ? settings.find(key)->second : "";
  };
  return join_present(
      {value_of("test"), value_of("transport"), value_of("size"), spell_settings(settings)});
}

void add_remarks_on_both(const Record& before, const Record& after,
                         std::vector<std::string>& remarks) {
  if (!before.path.empty() && !after.path.empty() && before.path != after.path) {
    remarks.push_back(fmt::format("path was {}, is {}", before.path, after.path));
  }
  if (before.is_ok() && after.is_ok() && (before.self_shaped || after.self_shaped) &&
      spell_shape(before) != spell_shape(after)) {
    remarks.push_back(fmt::format("shape was {}, is {}", spell_shape(before), spell_shape(after)));
  }
  remarks.push_back(remark_on_collective(before, after));
}

// `runs` are those of the old and the new side.
std::string remark_on(const ComparedRow& row, const std::array<Records, 2>& runs,
                      const Comparison& comparison) {
  const std::array results{row.match.before, row.match.after};
  const bool has_both = results[0] != nullptr && results[1] != nullptr;
  std::vector<std::string> remarks;
  for (std::size_t side = 0; side < results.size(); ++side) {
    const Record* result = results.at(side);
    if (result == nullptr) continue;
    const bool shows_settings = has_both && comparison.rules.is_paired;
    const std::string facts = join_present(
        {shows_settings ? spell_own_settings(*result, *results.at(1 - side)) : "", result->reason,
         !result->gpus.empty() && result->has_note(Note::emulated) ? "emulated" : "",
         remark_on_gaps(runs.at(side)), remark_on_disturbance(runs.at(side))});
    if (!facts.empty())
      remarks.push_back(fmt::format("{}: {}", comparison.labels().at(side), facts));
  }
  if (results[1] != nullptr) remarks.push_back(results[1]->limit_missed);
  if (has_both) add_remarks_on_both(*results[0], *results[1], remarks);
  remarks.push_back(remark_on_tail(runs[0], runs[1]));

  const auto lacks_interval = [](const Record* result) {
    return !headline_of(*result).value().interval;
  };
  if (row.judgement.ratio && runs[0].size() == 1 && runs[1].size() == 1 &&
      std::ranges::any_of(results, lacks_interval)) {
    remarks.emplace_back("no interval");
  }
  if (const auto [of_a, of_b] = row.judgement.wild_pairs; of_a + of_b > 0) {
    remarks.push_back(
        fmt::format("B was twice as slow as usual in {} of the pairs, and A in {}", of_b, of_a));
  }
  if (row.judgement.may_be_chance) remarks.emplace_back("may be chance, among so many rows");
  return join_present(remarks, "; ");
}

}  // namespace

const Record& ComparedRow::subject() const {
  if (match.before == nullptr) return *match.after;
  const bool old_says_more =
      match.after == nullptr || (match.before->is_ok() && !match.after->is_ok());
  return old_says_more ? *match.before : *match.after;
}

bool Comparison::has_regression() const {
  const auto is_lost = [](const ComparedRow& row) {
    return row.match.before != nullptr && row.match.before->is_ok() && !row.is_in_every_new_run;
  };
  return counts.contains(Change::worse) || counts.contains(Change::failed) ||
         (rules.strict && std::ranges::any_of(rows, is_lost));
}

bool Comparison::has_comparable_rows() const {
  return has_regression() || counts.contains(Change::better) || counts.contains(Change::same) ||
         counts.contains(Change::inconclusive);
}

std::array<std::string_view, 2> Comparison::labels() const {
  return rules.is_paired ? AbRun::kSides : std::array<std::string_view, 2>{"old", "new"};
}

std::size_t Comparison::count_undecided() const {
  return counts.contains(Change::inconclusive) ? counts.at(Change::inconclusive) : 0;
}

Comparison compare(const RunSet& before, const RunSet& after, const Rules& rules) {
  const SideRows old_rows(before, /*shows_failure=*/false);
  const SideRows new_rows(after, /*shows_failure=*/true);
  const std::vector<Match> matches = (rules.is_paired ? match_despite_settings : match_rows)(
      old_rows.results(), new_rows.results());

  const Gate gate = rules.criteria.gate;
  const auto judged_rows = std::ranges::count_if(
      matches, [gate](const Match& match) { return !change_of_status(match, gate); });
  const bool is_virtual =
      has_virtual_host(before.runs.front().system) || has_virtual_host(after.runs.front().system);
  const Judge judge{
      {gate, is_virtual}, rules.criteria.tolerance, static_cast<std::size_t>(judged_rows)};

  Comparison comparison{before, after, rules};
  for (const Match& match : matches) {
    const SideRows::Row& was = old_rows.of(match.before);
    const SideRows::Row& is = new_rows.of(match.after);
    const std::optional<Change> change = change_of_status(match, gate);
    ComparedRow row{match,
                    {was.document, is.document},
                    change ? Judgement{*change}
                           : judge_figures(judge, metric_of(*match.after), was.by_run, is.by_run,
                                           rules.is_paired)};
    row.is_in_every_new_run = match.after != nullptr && std::ranges::all_of(is.by_run, is_ok);
    row.remark = remark_on(row, {was.by_run, is.by_run}, comparison);
    ++comparison.counts[row.judgement.change];
    if (row.judgement.doubt) ++comparison.doubts[*row.judgement.doubt];
    comparison.rows.push_back(std::move(row));
  }
  comparison.differences = system_differences(before.runs.front(), after.runs.front());
  return comparison;
}

}  // namespace perftest::analysis
