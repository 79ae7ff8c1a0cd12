// What this build contains. Optional components are registered here and nowhere else.
#pragma once

#include "control/launcher.h"
#include "device/registry.h"
#include "run/worker.h"

namespace perftest::app {

device::Registry builtin_registry();

run::JobAccess builtin_job_access(const control::Launcher& launcher);

}  // namespace perftest::app
