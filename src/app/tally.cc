#include "app/tally.h"

#include <fmt/format.h>

#include <utility>

#include "core/text.h"

namespace perftest::app {
namespace {

std::string subject_of(const Result& result) {
  const Spec& spec = result.spec;
  const bool is_pair = spec.pairing == Pairing::all_pairs && result.ranks.size() == 2;
  return fmt::format(
      "{}, {}{}", spec.name, spec.self_sized ? spec.type.name() : format_size(spec.size_bytes),
      is_pair ? fmt::format(", rank {} to {}", result.ranks[0], result.ranks[1]) : "");
}

std::string limits_missed(const Result& result) {
  const Spec& spec = result.spec;
  const Seconds mean = result.figures.value().latency.mean;
  std::vector<std::string> missed;
  if (spec.min_bytes_per_s && bandwidth_of(result) < *spec.min_bytes_per_s) {
    missed.push_back(fmt::format("the bandwidth, {}, is below --min-bw {}",
                                 format_bandwidth(bandwidth_of(result)),
                                 format_bandwidth(*spec.min_bytes_per_s)));
  }
  if (spec.max_latency && mean > *spec.max_latency) {
    missed.push_back(fmt::format("the mean latency, {}, is above --max-lat {}", format_time(mean),
                                 format_time(*spec.max_latency)));
  }
  return join(missed, "; ");
}

}  // namespace

std::string summary_of(const Result& result) {
  return fmt::format("{}: {}{}{}", subject_of(result), name_of(result.status),
                     result.reason.empty() ? "" : ": ", result.reason);
}

// An interrupt is the normal end of -n 0 and of nothing else.
void Tally::count(Result& result) {
  const bool cut_short = result.notes.contains(Note::interrupted);
  if (result.status == RowStatus::ok) {
    any_ran_ = true;
    failed_ |= cut_short && result.spec.iterations != 0;
    result.limit_missed = limits_missed(result);
    if (result.limit_missed.empty()) return;
    missed_ = true;
    return complain(result, subject_of(result) + ": " + result.limit_missed);
  }
  const bool allowed = result.status == RowStatus::skipped && rules_.may_skip && !cut_short;
  failed_ |= !allowed;
  if (allowed && first_skip_.empty()) first_skip_ = summary_of(result);
  if (!allowed || rules_.tells_skips) complain(result, summary_of(result));
}

void Tally::complain(const Result& result, std::string complaint) {
  constexpr std::size_t kMostComplaints = 200;
  if (result.spec.quiet || complaints_.size() > kMostComplaints) return;
  complaints_.push_back(complaints_.size() < kMostComplaints ? std::move(complaint)
                                                             : "and more, which the results have");
}

ExitCode Tally::close() {
  if (!any_ran_ && !failed_) complaints_.push_back("no row could run; the first is " + first_skip_);
  return failed_ || !any_ran_ ? ExitCode::failure
         : missed_            ? ExitCode::regression
                              : ExitCode::success;
}

}  // namespace perftest::app
