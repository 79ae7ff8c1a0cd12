// What a rank brings to every measurement.
#pragma once

#include <functional>
#include <optional>

#include "core/progress.h"
#include "core/result.h"
#include "device/registry.h"
#include "host/topology.h"

namespace perftest::run {

struct Context {
  const device::Registry& registry;
  const host::Topology& topology;
  HostInfo self;
  bool peer_is_thread = false;
  std::optional<int> local_rank{};   // among those that a launcher started on this host
  bootstrap::MpiJob* job = nullptr;  // null unless a launcher started the ranks
  // Whether this rank has been told to end. Only on the leading rank does that end a row.
  std::function<bool()> interrupted{};
  ProgressSink progress{};  // the leading rank's
};

}  // namespace perftest::run
