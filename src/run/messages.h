// The bodies of the messages between ranks. What comes in is input like any other: each decoder
// throws PeerLost if it is malformed.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "device/connection.h"
#include "run/attempt.h"
#include "run/order.h"
#include "run/stop_rule.h"

namespace perftest::run {

nlohmann::json encode(const HostInfo& host);
HostInfo decode_host(const nlohmann::json& body);

nlohmann::json encode(const Order& order);
Order decode_order(const nlohmann::json& body);

nlohmann::json encode(const Account& account);
// Of a row that was asked for as `spec`.
Account decode_account(const nlohmann::json& body, const Spec& spec);

// A list of `count` of them.
std::vector<double> decode_numbers(const nlohmann::json& body, std::size_t count);

// What a rank has found out about its side of a row.
struct Offer {
  std::uint32_t senders = 0;
  std::optional<GpuInfo> gpu;
};

nlohmann::json encode(const Offer& offer);
Offer decode_offer(const nlohmann::json& body);

std::vector<std::string> decode_names(const nlohmann::json& body);

nlohmann::json encode(const device::Address& address);
device::Address decode_address(const nlohmann::json& body);

// No plan ends the phase.
nlohmann::json encode(const std::optional<StretchPlan>& plan);
std::optional<StretchPlan> decode_plan(const nlohmann::json& body);

}  // namespace perftest::run
