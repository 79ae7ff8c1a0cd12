// The process that runs a rank's rows, and the only one that calls communication libraries.
#pragma once

#include <functional>
#include <memory>

#include "control/job.h"
#include "device/registry.h"
#include "host/file_descriptor.h"

namespace perftest::run {

// How a worker reaches the launcher's job.
struct JobAccess {
  std::function<std::unique_ptr<control::Job>()> connect_to_pmix;  // gives null if there is none
  std::function<std::unique_ptr<control::MpiJob>(bool threaded)> start_mpi;  // or throws
};

// Does what the supervisor at the other end of `socket` asks, until that closes. The calling thread
// makes all library calls but those of a second and later sender.
void work_for_supervisor(host::FileDescriptor socket, const device::Registry& registry,
                         const JobAccess& job_access);

}  // namespace perftest::run
