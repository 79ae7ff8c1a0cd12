// What this build contains. Optional components are registered here and nowhere else.
#pragma once

#include <memory>

#include "app/job_needs.h"
#include "bootstrap/bootstrap.h"
#include "bootstrap/launcher.h"
#include "device/registry.h"

namespace perftest::app {

device::Registry builtin_registry();

// Throws if the build has no MPI. If the other ranks do not join in time, the process ends.
std::unique_ptr<bootstrap::Bootstrap> join_launched_job(const bootstrap::Launcher& launcher,
                                                        const JobNeeds& config,
                                                        std::chrono::nanoseconds timeout);

}  // namespace perftest::app
