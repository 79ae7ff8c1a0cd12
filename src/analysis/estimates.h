// What results say of the figure that further runs would give. Values and errors are natural
// logarithms, so that the difference of two is a ratio. docs/comparing.md gives the rules.
#pragma once

#include <optional>
#include <span>

#include "analysis/matching.h"
#include "core/criteria.h"
#include "core/metric.h"
#include "core/statistics.h"
#include "core/system.h"

namespace perftest::analysis {

// The spread of fewer runs says too little about the drift between them.
inline constexpr std::size_t kFewestRunsForSpread = 3;

// The headline figure, or the percentile of `gate` in place of a mean latency.
std::optional<Headline> gated_figure(const Record& record, Gate gate);

// Whether the result's interval is over rounds in fresh processes.
bool spans_processes(const Record& record);

bool has_virtual_host(const System& system);

// Each function below takes only results that have a gated figure.
struct Estimator {
  Gate gate = Gate::mean;
  bool is_virtual = false;  // some host is a virtual machine

  // The estimate's error is the result's own noise, and an assumed drift for what that leaves out.
  Estimate of_result(const Record& record) const;

  // Takes one or more runs. If there are enough, their spread sets the estimate's error.
  Estimate of_runs(Records runs) const;

  // The new figure over the old. A side with few runs is taken to scatter as the other does.
  Estimate ratio(Records before, Records after) const;

  std::vector<double> logarithms_of(Records runs) const;
};

}  // namespace perftest::analysis
