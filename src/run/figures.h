// The arithmetic that turns what the kernels did into a result's figures.
#pragma once

#include "core/result.h"
#include "core/spec.h"
#include "device/reports.h"

namespace perftest::run {

// Throws unless every sender completed that many iterations.
void require_count(const device::StretchOutcome& outcome, std::uint64_t count);

// Adds one timed stretch to the totals, from the senders' own counts. Under --bidir the other rank
// has checked that its senders did as many.
void add_stretch(Figures& figures, const Spec& spec, const device::StretchOutcome& outcome);

// Both throw if the sum does not fit into 64 bits.
void add_checked(std::uint64_t& sum, std::uint64_t count, std::uint64_t each = 1);
void add_totals(Figures& sum, const Figures& more);

Distribution distribution_of(const device::Samples& samples, LatencyKind kind);
Latency summarise(const Distribution& distribution, const Spec& spec);

}  // namespace perftest::run
