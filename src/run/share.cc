#include "run/share.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "host/memory.h"
#include "run/messages.h"
#include "run/resolve.h"
#include "workload/compute/arrays.h"
#include "workload/compute/compute.h"

namespace perftest::run {
namespace {

constexpr double kUnknownBytes = 0x1p50;

// The bytes of memory that the row takes for each byte of its size.
double weight_of(const Spec& spec, const Crew& crew) {
  return !spec.test->has_transport ? static_cast<double>(workload::memory_per_byte(spec)) : crew.size() + 1;
}

// What the ranks of this machine may take of it, each.
double room_of(const Part& part, const Equipment& equipment) {
  if (equipment.device) return static_cast<double>(equipment.device->free_bytes());
  const auto available = host::available_memory_bytes();
  return available ? static_cast<double>(*available) / part.berth.neighbours : kUnknownBytes;
}

// The largest that any rank would like, within half of what the tightest has.
std::uint64_t agree_on_size(const Spec& spec, double wish, double room, Crew& crew) {
  double most_wished = 0;
  double least_room = kUnknownBytes;
  for (const nlohmann::json& each : crew.gather("wish", {wish, room})) {
    const std::vector<double> numbers = decode_numbers(each, 2);
    most_wished = std::max(most_wished, numbers[0]);
    least_room = std::min(least_room, numbers[1]);
  }
  const double size = std::min(most_wished, least_room / 2 / weight_of(spec, crew));
  const double agreed = decode_numbers(crew.broadcast("size", nlohmann::json::array({size})), 1)[0];
  const auto elements =
      static_cast<std::uint64_t>(std::clamp(agreed, 0.0, kUnknownBytes)) / spec.type.bytes();
  return std::max<std::uint64_t>(elements, 1) * spec.type.bytes();
}

device::MakeThreadedWork choose_allgather(Spec& spec, const Context& context, Role role,
                                          Crew& crew) {
  device::RouteQuery query{spec, false, nullptr, nullptr, {}, context.job};
  const std::vector<std::string> own = candidates(context.registry, role, query);
  const std::vector<std::string> leaders = decode_names(crew.broadcast("transports", own));
  if (leaders.empty() || std::ranges::find(own, leaders.front()) == own.end()) {
    throw Unavailable("the ranks have no transport in common; see --list");
  }
  const device::Route& route = *find_route(context.registry, leaders.front(), spec, role);
  adopt(spec, route);
  return route.make_allgather;
}

}  // namespace

std::vector<unsigned> threads_of(const Spec& spec, const Part& part) {
  const bool all_cores = !spec.test->has_transport && !spec.side(part.role).issues_on_gpu();
  const std::uint32_t count = !all_cores     ? 1
                              : spec.threads ? spec.senders
                                             : std::max(part.berth.cores, 1U);
  std::vector<unsigned> cpus(count);
  for (std::size_t i = 0; i < count; ++i) cpus[i] = part.berth.cpus[i % part.berth.cpus.size()];
  return cpus;
}

std::uint64_t cache_bytes(const Context& context, const Equipment& equipment,
                          const std::vector<unsigned>& cpus) {
  return equipment.device ? equipment.device->properties().cache_bytes
                          : context.topology.last_cache_bytes(cpus);
}

device::MakeThreadedWork agree_on_share(Spec& spec, const Context& context, const Part& part,
                                        const Equipment& equipment, Crew& crew) {
  const std::vector<unsigned> cpus = threads_of(spec, part);
  spec.senders = static_cast<std::uint32_t>(cpus.size());
  device::MakeThreadedWork make = spec.test->has_transport
                                      ? choose_allgather(spec, context, part.role, crew)
                                  : workload::make_computation;
  const double room = room_of(part, equipment);
  if (spec.self_sized) {
    const std::uint64_t wish = workload::good_array_bytes(
        spec, equipment.device != nullptr, spec.senders, cache_bytes(context, equipment, cpus));
    spec.size_bytes = agree_on_size(spec, static_cast<double>(wish), room, crew);
    spec.pieces = {spec.size_bytes};
  }
  const double needed = weight_of(spec, crew) * static_cast<double>(spec.size_bytes);
  if (needed > room) {
    throw Unavailable(fmt::format("each rank needs {} of {}memory and has {} available; lower -s",
                                  format_rough_size(static_cast<std::uint64_t>(needed)),
                                  equipment.device ? "GPU " : "",
                                  format_rough_size(static_cast<std::uint64_t>(room))));
  }
  // No rank takes any before all have looked.
  crew.gather("fits", {});
  crew.broadcast("all fit", {});
  return make;
}

device::WorkloadConfig make_share(const Spec& spec, const Context& context, const Part& part,
                                  const Equipment& equipment, const Crew& crew) {
  device::ConnectionConfig config;
  config.command = spec.command();
  config.senders = spec.senders;
  config.device = equipment.device;
  config.rank = context.self.rank;
  config.job = context.job;
  config.disable_p2p = spec.disable_p2p;
  config.shares_memory = part.berth.neighbours == static_cast<std::uint32_t>(crew.size());
  for (const HostInfo& host : crew.hosts()) {
    if (host.name.empty()) continue;
    config.shares_memory &= host.memory_domain_id == context.self.memory_domain_id;
    config.user_picks_path |= host.picks_path();
  }
  return {spec, crew.size(), equipment.runtime, std::move(config)};
}

}  // namespace perftest::run
