// What stands in the way of a transport that goes through the launcher's MPI.
#pragma once

#include <string>

#include "backend/registry.h"

namespace perftest::transport {

// Empty if nothing does. `launcher` is the command to advise.
inline std::string launched_obstacle(const backend::Situation& situation,
                                     const std::string& launcher) {
  const Spec& spec = situation.spec;
  if (situation.job == nullptr) {
    return "its ranks must come from a launcher, as in `" + launcher + " -np 2 perftest ...`";
  }
  if (spec.uses_gpu()) return "it works on host memory only";
  if ((spec.senders > 1 || situation.peer_is_thread) && !situation.job->is_threaded()) {
    return "several threads need MPI_THREAD_MULTIPLE, and every rank to be able to read the batch "
           "files";
  }
  return {};
}

}  // namespace perftest::transport
