#include "core/spec.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.h"

namespace perftest {

std::string_view name_of(Verify verify) {
  switch (verify) {
    case Verify::last: return "last";
    case Verify::all: return "all";
    case Verify::off: return "off";
  }
  return {};
}

std::string_view name_of(ChannelPolicy policy) {
  switch (policy) {
    case ChannelPolicy::single: return "single";
    case ChannelPolicy::per_thread: return "per-thread";
    case ChannelPolicy::random: return "random";
  }
  return {};
}

const MemoryType& Side::memory_type() const {
  if (memory != nullptr) return *memory;
  for (const MemoryType& type : kMemoryTypes) {
    if (type.backend == backend) return type;
  }
  return kMemoryTypes.front();
}

std::uint32_t block_threads(const Spec& spec, std::uint32_t lanes) {
  return spec.threads.value_or(spec.level == Level::thread ? 1 : lanes);
}

std::uint32_t count_senders(const Spec& spec, std::uint32_t lanes) {
  const std::uint32_t threads = block_threads(spec, lanes);
  if (spec.level == Level::warp && threads % lanes != 0) {
    const std::uint32_t below = threads / lanes * lanes;
    throw UsageError(fmt::format(
        "-T {} is not a whole number of {}-lane warps; use {}-T {}, or -L thread", threads, lanes,
        below > 0 ? fmt::format("-T {} or ", below) : "", below + lanes));
  }
  const std::uint32_t in_block = spec.level == Level::thread ? threads
                                 : spec.level == Level::warp ? threads / lanes
                                                             : 1;
  const std::uint64_t senders = std::uint64_t{in_block} * spec.blocks;
  return static_cast<std::uint32_t>(spec.split ? std::min(senders, spec.size_bytes) : senders);
}

std::uint64_t share_bytes(const Spec& spec, std::uint32_t sender) {
  if (!spec.split) return spec.size_bytes;
  return spec.size_bytes / spec.senders + (sender < spec.size_bytes % spec.senders ? 1 : 0);
}

std::uint64_t iteration_bytes(const Spec& spec) {
  return spec.split ? spec.size_bytes : spec.size_bytes * spec.senders;
}

}  // namespace perftest
