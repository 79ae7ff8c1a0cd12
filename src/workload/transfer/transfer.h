// The workload of a test between two ranks.
#pragma once

#include <memory>

#include "device/reports.h"
#include "workload/workload.h"

namespace perftest::workload {

std::unique_ptr<Workload> make_transfer(const Setup& setup);

// The messages and bytes of a stretch of `count` iterations, from the senders' own counts. Throws
// unless every sender has completed that many. Under --bidir the other rank checks its own.
Totals count_traffic(const Spec& spec, const device::StretchOutcome& outcome, std::uint64_t count);

}  // namespace perftest::workload
