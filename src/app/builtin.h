// What this build contains. Optional components are registered here and nowhere else.
#pragma once

#include <memory>

#include "backend/registry.h"
#include "bootstrap/bootstrap.h"
#include "bootstrap/launcher.h"

namespace perftest::app {

backend::Registry builtin_registry();

// Throws if the build has no MPI.
std::unique_ptr<bootstrap::Bootstrap> join_launched_job(const bootstrap::Launcher& launcher);

}  // namespace perftest::app
