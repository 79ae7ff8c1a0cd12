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

std::string_view name_of(Level level) {
  static constexpr std::array kNames{PERF_LEVELS(PERF_NAME, )};
  return kNames.at(static_cast<std::size_t>(level));
}

std::string_view name_of(LatencyKind kind) {
  switch (kind) {
    case LatencyKind::half_round_trip: return "half_round_trip";
    case LatencyKind::round_trip: return "round_trip";
    case LatencyKind::completion: return "completion";
    case LatencyKind::issue_interval: return "issue_interval";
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

LatencyKind Spec::latency_kind() const {
  if (pattern == Pattern::ping_pong) return LatencyKind::half_round_trip;
  if (pattern == Pattern::stream) return LatencyKind::issue_interval;
  return is_in(command(), kFetches) ? LatencyKind::round_trip : LatencyKind::completion;
}

Metric metric_of(const Spec& spec) {
  if (spec.test->headline) return *spec.test->headline;
  if (spec.pattern != Pattern::stream) return Metric::latency;
  return spec.size_bytes == 0 ? Metric::message_rate : Metric::bandwidth;
}

Traffic traffic_of(const Spec& spec) { return spec.test->traffic(spec); }

std::vector<std::uint64_t> piece_starts(const Spec& spec, End end) {
  const End issuers = spec.command() == Command::get ? End::destination : End::source;
  const bool listed = end == issuers ? spec.tuning.issues_iov() : spec.tuning.receives_iov;
  const std::uint64_t stride = listed ? spec.tuning.stride_bytes : 0;
  std::vector<std::uint64_t> starts(spec.pieces.size());
  for (std::size_t i = 1; i < starts.size(); ++i) {
    starts[i] = starts[i - 1] + (stride > 0 ? stride : spec.pieces[i - 1]);
  }
  return starts;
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

Seconds pace_of(const Spec& spec) {
  if (spec.rate_bytes_per_s) {
    return Seconds(static_cast<double>(iteration_bytes(spec)) / *spec.rate_bytes_per_s);
  }
  if (!spec.rate_messages_per_s) return {};
  return Seconds((spec.split ? 1 : spec.senders) / *spec.rate_messages_per_s);
}

}  // namespace perftest
