#include "app/exit_status.h"

#include <utility>

namespace perftest::app {

void ExitStatus::count(const Record& record, const Spec& spec) {
  const bool is_interrupted = record.has_note(Note::interrupted);
  if (record.is_ok()) {
    has_ok_row_ = true;
    // An interrupt is the normal end of -n 0 and of nothing else.
    has_failure_ |= is_interrupted && spec.iterations != 0U;
    if (record.limit_missed.empty()) return;
    has_missed_limit_ = true;
    complain(spec, subject_of(record) + ": " + record.limit_missed);
    return;
  }
  // The points of a series stand, however the row has ended.
  if (!record.limit_missed.empty()) complain(spec, subject_of(record) + ": " + record.limit_missed);
  const bool is_allowed = record.status == RowStatus::skipped && rules_.may_skip && !is_interrupted;
  has_failure_ |= !is_allowed;
  if (is_allowed && first_skip_.empty()) first_skip_ = summary_of(record);
  if (!is_allowed || rules_.reports_skips) complain(spec, summary_of(record));
}

void ExitStatus::complain(const Spec& spec, std::string complaint) {
  constexpr std::size_t kMostComplaints = 200;
  if (is_quiet_ || spec.quiet || complaints_.size() > kMostComplaints) return;
  complaints_.push_back(complaints_.size() < kMostComplaints ? std::move(complaint)
                                                             : "and more, which the results have");
}

ExitCode ExitStatus::code() const {
  if (has_failure_ || !has_ok_row_) return ExitCode::failure;
  return has_missed_limit_ ? ExitCode::regression : ExitCode::success;
}

std::vector<std::string> ExitStatus::complaints() const {
  std::vector<std::string> all = complaints_;
  if (!has_ok_row_ && !has_failure_) all.push_back("no row could run; the first is " + first_skip_);
  return all;
}

}  // namespace perftest::app
