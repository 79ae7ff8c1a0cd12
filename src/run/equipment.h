// The GPU that one rank uses for one row, if any.
#pragma once

#include <memory>
#include <optional>

#include "run/context.h"

namespace perftest::run {

struct Equipment {
  gpu::Runtime* runtime = nullptr;
  std::shared_ptr<gpu::Device> device;
  std::optional<GpuInfo> gpu;
  std::uint32_t senders = 0;  // what -T and -L make on this rank's backend
};

// Throws Unavailable if the backend, the GPU or the memory is not to be had, or the backend cannot
// make the senders that are asked for.
Equipment equip(const Spec& spec, Role role, const Context& context, const HostInfo& peer);

}  // namespace perftest::run
