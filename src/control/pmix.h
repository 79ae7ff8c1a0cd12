// The launcher's job through PMIx, which needs no network but the launcher's own.
#pragma once

#include <memory>

#include "control/job.h"
#include "control/launcher.h"

namespace perftest::control {

// Null if the launcher offers no PMIx, or one that knows of other ranks than it has started.
std::unique_ptr<Job> connect_to_pmix(const Launcher& launcher);

}  // namespace perftest::control
