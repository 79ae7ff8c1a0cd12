// The translation between a measurement and its kernels' jobs and reports, for every backend.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>

#include "backend/engine.h"

namespace perftest::backend {

// Leaves the job's pointers for the backend to set.
kernel::Job make_job(const Assignment& assignment, std::uint32_t sender,
                     const kernel::Stretch& stretch, Seconds tick);

// A kernel that was told to stop has not failed: whoever stopped it has the reason.
void throw_if_failed(kernel::Status status, std::uint32_t sender, const kernel::Report& report,
                     const transport::Connection& connection);

std::runtime_error wrong_payload(std::uint32_t sender, std::uint64_t iteration,
                                 std::uint64_t offset);

StretchOutcome combine(std::span<const kernel::Report> reports, Seconds tick);
Samples combine(std::span<const kernel::Histogram> histograms, Seconds tick);

}  // namespace perftest::backend
