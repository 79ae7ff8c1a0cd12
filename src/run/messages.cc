#include "run/messages.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <tuple>

#include "core/errors.h"

namespace perftest {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostInfo, rank, name, cpu_model, cpus, cores, last_cache_bytes,
                                   machine_id, memory_domain_id, libraries, environment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuInfo, rank, index, name, bus_id, runtime)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowOptions, name, options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Greeting, rank, from, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TraceSpan, rank, name, start_ns, length_ns, iterations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Distribution, values, samples, sum_s, min_s, max_s)

namespace run {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Berth, cpus, cores, neighbours, crowded)

namespace {

using nlohmann::json;

constexpr unsigned kMostCpus = 65536;

void require(bool well_formed) {
  if (!well_formed) throw Malformed();
}

template <class Value>
Value read(const json& body) {
  try {
    return body.get<Value>();
  } catch (const json::exception&) {
    throw Malformed();
  }
}

json encode_figures(const Figures& figures) {
  const Latency& latency = figures.latency;
  json times = json::array();
  for (const Seconds time : {figures.time, latency.mean, latency.min, latency.p50, latency.p90,
                             latency.p99, latency.p999, latency.max, latency.chosen}) {
    times.push_back(time.count());
  }
  const std::array counts{figures.warmup_iterations, figures.iterations, figures.messages,
                          figures.bytes, latency.samples};
  return json::array({counts, times, figures.margin.value_or(-1), figures.distribution});
}

Figures decode_figures(const json& body) {
  using Counts = std::array<std::uint64_t, 5>;
  const auto [counts, times, margin, distribution] =
      read<std::tuple<Counts, std::array<double, 9>, double, Distribution>>(body);
  require(times[0] > 0 && counts[1] > 0 && std::ranges::min(times) >= 0);
  const auto at = [&all = times](std::size_t index) { return Seconds(all.at(index)); };
  return {counts[0],    counts[1],
          counts[2],    counts[3],
          at(0),        {counts[4], at(1), at(2), at(3), at(4), at(5), at(6), at(7), at(8)},
          distribution, margin < 0 ? std::nullopt : std::optional(margin),
          std::nullopt};
}

}  // namespace

json encode(const HostInfo& host) { return host; }

HostInfo decode_host(const json& body) {
  auto host = read<HostInfo>(body);
  require(!host.cpus.empty() && host.cpus.size() <= kMostCpus &&
          std::ranges::max(host.cpus) < kMostCpus);
  return host;
}

json encode(const Order& order) {
  const auto* part = std::get_if<Part>(&order);
  if (part == nullptr) return static_cast<int>(std::get<ExitCode>(order));
  return json::array({part->recipe, part->berth, part->peer ? json(*part->peer) : json(),
                      part->role == Role::initiator, part->pools, part->traced});
}

Order decode_order(const json& body) {
  if (body.is_number_integer()) {
    for (const ExitCode code : {ExitCode::success, ExitCode::usage, ExitCode::regression}) {
      if (body == static_cast<int>(code)) return code;
    }
    return ExitCode::failure;
  }
  const auto [recipe, berth, peer, initiates, pools, traced] =
      read<std::tuple<RowOptions, Berth, json, bool, bool, bool>>(body);
  require(!berth.cpus.empty() && berth.cores <= berth.cpus.size() && berth.neighbours > 0 &&
          berth.neighbours <= kMostCpus);
  return Part{recipe,
              berth,
              peer.is_null() ? std::nullopt : std::optional(decode_host(peer)),
              initiates ? Role::initiator : Role::target,
              pools,
              traced};
}

json encode(const Account& account) {
  const Result& result = account.result;
  const Spec& spec = result.spec;
  return json::array({json::array({spec.transport, spec.senders, spec.fc_window.value_or(0),
                                   spec.channels, spec.disable_p2p}),
                      result.status, result.reason, result.path, result.ranks, result.cpus,
                      result.gpus, result.notes,
                      result.figures ? encode_figures(*result.figures) : json(), result.greetings,
                      account.spans, account.fatal});
}

Account decode_account(const json& body, const Spec& spec) {
  Account account{{spec}};
  Result& result = account.result;
  json settled;
  json figures;
  const auto take = [](const json& list, auto&... values) {
    require(list.is_array() && list.size() == sizeof...(values));
    std::size_t index = 0;
    ((values = read<std::remove_reference_t<decltype(values)>>(list[index++])), ...);
  };
  take(body, settled, result.status, result.reason, result.path, result.ranks, result.cpus,
       result.gpus, result.notes, figures, result.greetings, account.spans, account.fatal);
  std::uint32_t fc_window = 0;
  take(settled, result.spec.transport, result.spec.senders, fc_window, result.spec.channels,
       result.spec.disable_p2p);
  if (fc_window > 0) result.spec.fc_window = fc_window;
  if (!figures.is_null()) result.figures = decode_figures(figures);
  require(result.status != RowStatus::planned && !name_of(result.status).empty() &&
          (result.status == RowStatus::ok || !result.figures) &&
          result.cpus.size() <= result.ranks.size() &&
          std::ranges::none_of(result.notes, [](Note note) { return name_of(note).empty(); }));
  return account;
}

std::vector<double> decode_numbers(const json& body, std::size_t count) {
  auto numbers = read<std::vector<double>>(body);
  require(numbers.size() == count);
  return numbers;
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
json encode(const device::Address& address) {
  json body = json::array();
  for (const std::string& part : address) {
    body.push_back(std::vector<std::uint8_t>(part.begin(), part.end()));
  }
  return body;
}

device::Address decode_address(const json& body) {
  device::Address address;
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
