// The arithmetic that turns what the kernels did into a result's figures.
#pragma once

#include "backend/jobs.h"
#include "core/result.h"
#include "core/spec.h"

namespace perftest::run {

// Adds one timed stretch to the totals, from the senders' own counts.
void add_stretch(Figures& figures, const Spec& spec, const backend::StretchOutcome& outcome);

Latency summarise(const backend::Samples& samples, LatencyKind kind);

}  // namespace perftest::run
