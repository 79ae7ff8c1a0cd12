// What a rank brings to every measurement.
#pragma once

#include <functional>

#include "backend/registry.h"
#include "core/progress.h"
#include "core/result.h"
#include "host/topology.h"

namespace perftest::run {

struct Context {
  const backend::Registry& registry;
  const host::Topology& topology;
  HostInfo self;
  // Only the leading rank's are called.
  std::function<bool()> interrupted{};
  ProgressSink progress{};
};

}  // namespace perftest::run
