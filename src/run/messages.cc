#include "run/messages.h"

#include <nlohmann/json.hpp>

#include "core/errors.h"

namespace perftest {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostInfo, rank, name, cpu_model, cpus, last_cache_bytes,
                                   machine_id, memory_domain_id, libraries, environment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuInfo, rank, index, name, bus_id, runtime)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, name, options)

namespace run {
namespace {

using nlohmann::json;

void require(bool well_formed) {
  if (!well_formed) throw PeerLost("it sent a malformed message");
}

template <class Value>
Value read(const json& body) {
  try {
    return body.get<Value>();
  } catch (const json::exception&) {
    throw PeerLost("it sent a malformed message");
  }
}

}  // namespace

json encode(const HostInfo& host) { return host; }

HostInfo decode_host(const json& body) {
  auto host = read<HostInfo>(body);
  require(!host.cpus.empty());
  return host;
}

json encode(const Order& order) {
  if (const auto* recipe = std::get_if<Recipe>(&order)) return *recipe;
  return static_cast<int>(std::get<ExitCode>(order));
}

Order decode_order(const json& body) {
  if (!body.is_number_integer()) return read<Recipe>(body);
  for (const ExitCode code : {ExitCode::success, ExitCode::usage}) {
    if (body == static_cast<int>(code)) return code;
  }
  return ExitCode::failure;
}

json encode(const Offer& offer) {
  return json::array({offer.senders, offer.gpu ? json(*offer.gpu) : json()});
}

Offer decode_offer(const json& body) {
  const auto [senders, gpu] = read<std::pair<std::uint32_t, json>>(body);
  return {senders, gpu.is_null() ? std::nullopt : std::optional(read<GpuInfo>(gpu))};
}

std::vector<std::string> decode_names(const json& body) {
  return read<std::vector<std::string>>(body);
}

// JSON strings hold text only, so each part goes as a list of bytes.
json encode(const transport::Address& address) {
  json body = json::array();
  for (const std::string& part : address) {
    body.push_back(std::vector<std::uint8_t>(part.begin(), part.end()));
  }
  return body;
}

transport::Address decode_address(const json& body) {
  transport::Address address;
  for (const auto& part : read<std::vector<std::vector<std::uint8_t>>>(body)) {
    address.emplace_back(part.begin(), part.end());
  }
  return address;
}

json encode(const std::optional<StretchPlan>& plan) {
  if (!plan) return nullptr;
  return json::array({plan->count, plan->last});
}

std::optional<StretchPlan> decode_plan(const json& body) {
  if (body.is_null()) return std::nullopt;
  const auto [count, last] = read<std::pair<std::int64_t, bool>>(body);
  require(count > 0);
  return StretchPlan{static_cast<std::uint64_t>(count), last};
}

}  // namespace run
}  // namespace perftest
