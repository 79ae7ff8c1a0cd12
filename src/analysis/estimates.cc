#include "analysis/estimates.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace perftest::analysis {
namespace {

// Standard deviations between runs, of what a result's own interval cannot show.
// docs/reliability.md has the measurements behind those for virtual machines.
constexpr double kDriftOfRounds = 0.02;
constexpr double kDriftOfOneRun = 0.04;
constexpr double kDriftOfRoundsInVirtualMachine = 0.1;
constexpr double kDriftOfOneRunInVirtualMachine = 0.2;
// A hypervisor moves two CPUs into and out of one cache, which changes the latency severalfold.
constexpr double kDriftOfLatencyInsideVirtualMachine = 0.6;
// Rounds that together are shorter all meet a virtual machine in one state.
constexpr Seconds kBriefRounds{0.2};
// The 99th percentile moves by this much more than the mean.
constexpr double kDriftOfTail = 0.1;

Uncertainty assumed(double deviation) { return {deviation * deviation}; }

// Allows for correlation between neighbouring values. No mean is less sure than one value.
Uncertainty error_of_mean(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  return {variance_of(values) * std::min(1.0, kRunsPerIndependentRun / count), count - 1};
}

// A figure has no interval only after a very short run.
Uncertainty noise_without_interval(const Record& record) {
  double fraction = 0.5;
  if (const auto& latency = record.latency_us;
      latency && latency->samples > 0 && latency->mean > 0) {
    // For a handful of samples, their range over the root of their number is near Student's
    // interval.
    const double spread = (latency->p90 - latency->min) / latency->mean;
    fraction = std::max(fraction, spread / std::sqrt(static_cast<double>(latency->samples)));
  }
  return assumed(std::log1p(fraction) / 2);
}

Uncertainty noise_of_headline(const Record& record) {
  const Headline headline = headline_of(record).value();
  if (!headline.interval) return noise_without_interval(record);
  if (headline.interval->low <= 0) return {std::numeric_limits<double>::infinity()};
  const double margin = std::log(std::max(
      {headline.value / headline.interval->low, headline.interval->high / headline.value, 1.0}));
  const auto degrees =
      static_cast<double>(record.rounds > 1U ? record.rounds.value() : kMostSegments) - 1;
  return {std::pow(margin / student_t(degrees), 2), degrees};
}

Uncertainty noise_of(const Record& record, Gate gate) {
  if (gate == Gate::mean || metric_of(record) != Metric::latency) return noise_of_headline(record);
  std::vector<double> rounds =
      gate == Gate::p50 ? record.per_round_p50_us : record.per_round_p99_us;
  if (rounds.size() > 1 && std::ranges::all_of(rounds, is_plausible)) {
    for (double& value : rounds) value = std::log(value);
    return error_of_mean(rounds);
  }
  if (gate == Gate::p50) return noise_of_headline(record);
  const double samples_in_tail = static_cast<double>(record.latency_us.value().samples) / 100;
  return noise_of_headline(record) + assumed(kDriftOfTail) +
         Uncertainty{1 / std::max(samples_in_tail, 1.0)};
}

double drift_in_virtual_machine(const Record& record) {
  const auto is_first = [&](const std::string& host) { return host == record.hosts.front(); };
  const bool is_inside_one_host =
      std::ranges::all_of(record.hosts, is_first) && record.gpus.empty();
  const bool is_latency = metric_of(record) == Metric::latency;
  if (spans_processes(record) && !(record.seconds && *record.seconds < kBriefRounds.count())) {
    // A link's rate does not follow the state of the CPUs.
    return is_latency || is_inside_one_host ? kDriftOfRoundsInVirtualMachine : kDriftOfRounds;
  }
  return is_latency && is_inside_one_host ? kDriftOfLatencyInsideVirtualMachine
                                          : kDriftOfOneRunInVirtualMachine;
}

double drift_of(const Record& record, bool is_virtual) {
  if (is_virtual) return drift_in_virtual_machine(record);
  return spans_processes(record) ? kDriftOfRounds : kDriftOfOneRun;
}

}  // namespace

std::optional<Headline> gated_figure(const Record& record, Gate gate) {
  std::optional<Headline> headline = headline_of(record);
  if (!headline || headline->metric != Metric::latency || gate == Gate::mean) return headline;
  const LatencyFigures& latency = record.latency_us.value();
  const double value = gate == Gate::p50 ? latency.p50 : latency.p99;
  if (!is_plausible(value)) return {};
  return Headline{Metric::latency, value, {}};
}

bool spans_processes(const Record& record) {
  return record.interval && record.interval->scope == Interval::kProcesses;
}

bool has_virtual_host(const System& system) {
  return std::ranges::any_of(system.hosts, &HostInfo::is_virtual);
}

std::vector<double> Estimator::logarithms_of(Records runs) const {
  std::vector<double> values;
  values.reserve(runs.size());
  for (const Record* run : runs) values.push_back(std::log(gated_figure(*run, gate).value().value));
  return values;
}

Estimate Estimator::of_result(const Record& record) const {
  return {std::log(gated_figure(record, gate).value().value),
          noise_of(record, gate) + assumed(drift_of(record, is_virtual))};
}

Estimate Estimator::of_runs(Records runs) const {
  if (runs.size() == 1) return of_result(*runs.front());
  const std::vector<double> values = logarithms_of(runs);
  if (runs.size() >= kFewestRunsForSpread) return {mean_of(values), error_of_mean(values)};
  const Uncertainty own = of_result(*runs.front()).error;
  return {mean_of(values),
          variance_of(values) > own.variance ? Uncertainty{variance_of(values)} : own};
}

Estimate Estimator::ratio(Records before, Records after) const {
  const Estimate was = of_runs(before);
  const Estimate is = of_runs(after);
  const bool has_old_spread = before.size() >= kFewestRunsForSpread;
  if (has_old_spread == (after.size() >= kFewestRunsForSpread)) {
    return {is.value - was.value, was.error + is.error};
  }
  // Both variances come from the same runs, and so have their degrees of freedom together.
  Uncertainty error = has_old_spread ? was.error : is.error;
  const Records few = has_old_spread ? after : before;
  error.variance += std::max({variance_of(logarithms_of(has_old_spread ? before : after)),
                              few.size() > 1 ? variance_of(logarithms_of(few)) : 0,
                              noise_of(*few.front(), gate).variance});
  return {is.value - was.value, error};
}

}  // namespace perftest::analysis
