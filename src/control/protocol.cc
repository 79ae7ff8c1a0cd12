#include "control/protocol.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <type_traits>
#include <utility>

#include "core/record_json.h"
#include "core/text.h"

namespace perftest::control {
namespace {

using Json = nlohmann::ordered_json;

constexpr unsigned kMostCpus = 65536;
constexpr int kMostNesting = 12;

constexpr auto kMessageNames = std::to_array<std::string_view>(
    {"Introduction", "Welcome",  "Heartbeat", "Task",     "Interrupt", "Cancel",
     "Close",        "StartMpi", "Dismiss",   "Status",   "Interim",   "Points",
     "Failure",      "Finished", "Closed",    "Goodbye",  "Exchange",  "JobReply",
     "Contact",      "JoinEnd",  "Carried",   "AbortJob", "Step"});
constexpr auto kStepNames =
    std::to_array<std::string_view>({"Offer", "SizeWish", "Address", "Reached", "NextStretch",
                                     "Extension", "ClockTime", "StretchTime"});
static_assert(kMessageNames.size() == std::variant_size_v<Message>);
static_assert(kStepNames.size() == std::variant_size_v<StepBody>);

constexpr const auto& names_of(const Message& /*variant*/) { return kMessageNames; }
constexpr const auto& names_of(const StepBody& /*variant*/) { return kStepNames; }

// The members of each type that travels. `visit` is called with the name and a pointer of each.
template <class Type>
struct Members;

#define PERF_MEMBER(name) visit(#name, &Self::name);
#define PERF_MEMBERS(Type, ...)                                           \
  template <>                                                             \
  struct Members<Type> {                                                  \
    using Self = Type;                                                    \
    static void each(const auto& visit) {                                 \
      NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(PERF_MEMBER, __VA_ARGS__)) \
    }                                                                     \
  }

PERF_MEMBERS(NetworkDevice, name, kind, state, link_layer, rate_bytes_per_s, mtu, firmware,
             numa_node, address);
PERF_MEMBERS(DeviceGroup, cpus, rdma_cards, interfaces, gpus);
PERF_MEMBERS(HostInfo, rank, local_rank, name, cpu_model, cpus, cores, last_cache_bytes, is_virtual,
             cpus_are_listed, device_groups, machine_id, memory_domain_id, network_id, libraries,
             environment, devices, cpu_count, memory_bytes, gpus);
PERF_MEMBERS(GpuInfo, rank, index, name, bus_id, runtime);
PERF_MEMBERS(RowOptions, name, options);
PERF_MEMBERS(TraceSpan, rank, name, start_ns, length_ns, iterations);
PERF_MEMBERS(Distribution, values, samples, sum_s, min_s, max_s);
PERF_MEMBERS(RankTimes, whole, in_calls, off_cpu, unhindered_call);
PERF_MEMBERS(Totals, warmup_iterations, iterations, messages, bytes, flops, time, latencies, margin,
             rank_times);
PERF_MEMBERS(Measurement, record, totals, lanes);
PERF_MEMBERS(PointTotals, start, length, time, bytes, messages, flops, latencies);
PERF_MEMBERS(StretchPlan, count, last);
PERF_MEMBERS(host::CpuSet, cpus, cores, neighbours, crowded);
PERF_MEMBERS(Introduction, host, timeout);
PERF_MEMBERS(Welcome, host, timeout);
PERF_MEMBERS(Part, member, role, host, cpus, partner, partner_host);
PERF_MEMBERS(GroupInfo, size, ranks, in_step, shares_memory, user_picks_path, shares_network);
PERF_MEMBERS(ClientCaps, memory_bytes, time);
PERF_MEMBERS(Task, id, options, server_options, group, parts, round, variables, timeout, uses_mpi,
             traced, shows_progress, shows_interim, is_load, caps);
PERF_MEMBERS(Interrupt, task);
PERF_MEMBERS(Cancel, task, limit);
PERF_MEMBERS(Close, task, status, reason, limit);
PERF_MEMBERS(MpiNeeds, has_rows, threaded, libraries);
PERF_MEMBERS(StartMpi, needs, with_libraries);
PERF_MEMBERS(Dismiss, code, finalises_mpi);
PERF_MEMBERS(Status, task, moved, phase, iterations, elapsed);
PERF_MEMBERS(Interim, task, so_far);
PERF_MEMBERS(Points, task, member, points, are_last);
PERF_MEMBERS(Failure, task, member, status, reason, phase);
PERF_MEMBERS(Finished, task, member, measurement, own_time, spans);
PERF_MEMBERS(Closed, task, worker_end, last_message, limit_hint);
PERF_MEMBERS(Exchange, value, wanted);
PERF_MEMBERS(JobReply, error, values, ranks, lacks_pmix);
PERF_MEMBERS(Contact, host_name, listener_id, port, addresses, secret);
PERF_MEMBERS(JoinEnd, over_mpi, needs_mpi);
PERF_MEMBERS(Carried, from, to, payload);
PERF_MEMBERS(AbortJob, code);
PERF_MEMBERS(Offer, senders, gpu, transports, machine_id, shares_gpu);
PERF_MEMBERS(SizeWish, wanted_bytes, most_bytes);
PERF_MEMBERS(NextStretch, plan, ends_point, open_with, routine, is_trial);
PERF_MEMBERS(Extension, extent);
PERF_MEMBERS(ClockTime, time);
PERF_MEMBERS(StretchTime, end, length);
PERF_MEMBERS(Step, task, from, to, body);

#undef PERF_MEMBERS
#undef PERF_MEMBER

// What a value must satisfy, beyond its type, for the receiver to use it without further checks.

bool is_valid(const auto& /*value*/) { return true; }

bool are_cpus(const std::vector<unsigned>& cpus) {
  return !cpus.empty() && cpus.size() <= kMostCpus && std::ranges::max(cpus) < kMostCpus;
}

bool is_valid(Role role) { return role == Role::initiator || role == Role::target; }
bool is_valid(Phase phase) { return !name_of(phase).empty(); }
bool is_valid(RowStatus status) { return status != RowStatus::planned && !name_of(status).empty(); }
bool is_valid(ExitCode code) { return code >= ExitCode::success && code <= ExitCode::undecided; }
bool is_valid(Seconds time) { return time.count() >= 0 && std::isfinite(time.count()); }
// The bound leaves room to add and subtract a few of them.
bool is_valid(Duration time) { return time.count() >= 0 && time <= Duration::max() / 4; }
bool is_valid(const StretchPlan& plan) { return plan.count > 0; }
bool is_valid(const Totals& totals) { return totals.iterations > 0 && totals.time.count() > 0; }
bool is_valid(const PointTotals& point) {
  return std::min({point.bytes, point.messages, point.flops}) >= 0;
}
bool is_valid(const Introduction& introduction) { return introduction.timeout.count() > 0; }
bool is_valid(const Welcome& welcome) { return welcome.timeout.count() > 0; }

bool is_valid(const HostInfo& host) {
  return host.rank >= 0 && host.local_rank.value_or(0) >= 0 && are_cpus(host.cpus);
}

bool is_valid(const host::CpuSet& set) {
  return are_cpus(set.cpus) && set.cores <= set.cpus.size() && set.neighbours > 0 &&
         set.neighbours <= kMostCpus;
}

bool is_valid(const Task& task) {
  const GroupInfo& group = task.group;
  const auto is_member = [&](int member) { return member >= 0 && member < group.size; };
  const auto fits = [&](const Part& part) {
    return is_member(part.member) && is_member(part.partner) && part.host.cpus == part.cpus.cpus;
  };
  const auto is_variable = [](const auto& entry) {
    return !entry.first.empty() && entry.first.find('=') == std::string::npos &&
           printable(entry.first + entry.second) == entry.first + entry.second;
  };
  return std::ranges::all_of(task.variables, is_variable) && task.timeout.count() > 0 &&
         !task.parts.empty() && task.parts.size() <= 2 &&
         (group.ranks.empty() || std::ssize(group.ranks) == group.size) &&
         std::ranges::all_of(task.parts, fits);
}

void require(bool well_formed) {
  if (!well_formed) throw Malformed();
}

template <class Type, template <class...> class Template>
constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <class Type>
concept HasMembers = requires {
  typename Members<Type>::Self;
};

// A distribution has up to thousands of values, and under --every it travels while the senders run.
// Its values are therefore one string of numbers, which is quicker to read than a JSON array.
using CountedValues = decltype(Distribution::values);

std::string text_of(const CountedValues& values) {
  std::string text;
  for (const auto& [seconds, count] : values) {
    fmt::format_to(std::back_inserter(text), "{} {} ", seconds, count);
  }
  return text;
}

// Takes a number, and the space after it, from the start of `text`.
template <class Number>
Number take_number(std::string_view& text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  require(error == std::errc() && end != text.end() && *end == ' ');
  text = {end + 1, text.end()};
  return number;
}

CountedValues counted_values_of(std::string_view text) {
  CountedValues values;
  while (!text.empty()) {
    const auto seconds = take_number<double>(text);
    require(is_valid(Seconds(seconds)));
    values.emplace_back(seconds, take_number<std::uint64_t>(text));
  }
  return values;
}

template <class Type>
Json write(const Type& value) {
  if constexpr (HasMembers<Type>) {
    Json object;
    Members<Type>::each(
        [&](const char* name, auto member) { object[name] = write(value.*member); });
    return object;
  } else if constexpr (std::is_empty_v<Type>) {
    return Json::object();
  } else if constexpr (kIsA<Type, std::variant>) {
    const std::string name(names_of(value)[value.index()]);
    return {{name, std::visit([](const auto& each) { return write(each); }, value)}};
  } else if constexpr (kIsA<Type, std::optional>) {
    return value ? write(*value) : Json();
  } else if constexpr (std::is_same_v<Type, CountedValues>) {
    return text_of(value);
  } else if constexpr (kIsA<Type, std::vector>) {
    Json list = Json::array();
    for (const auto& each : value) list.push_back(write(each));
    return list;
  } else if constexpr (kIsA<Type, std::chrono::duration>) {
    // A --timeout of centuries is as good as the longest that is valid.
    return std::min(value, Type::max() / 4).count();
  } else if constexpr (std::is_same_v<Type, Record>) {
    // A member that has refused its row has no record, and a result's JSON needs a test.
    if (value.test.empty()) return Json();
    return {{"fields", to_json(value)}, {"gpus", write(value.gpus)}};
  } else if constexpr (std::is_same_v<Type, Address>) {
    // JSON strings hold text only, so the bytes go in hexadecimal.
    Json list = Json::array();
    for (const std::string& part : value.parts) {
      std::string digits;
      for (const char byte : part) digits += fmt::format("{:02x}", static_cast<std::uint8_t>(byte));
      list.push_back(std::move(digits));
    }
    return list;
  } else {
    return value;
  }
}

std::string bytes_of(const std::string& digits) {
  require(digits.size() % 2 == 0);
  std::string bytes;
  for (const char* pair = digits.data(); pair != digits.data() + digits.size(); pair += 2) {
    std::uint8_t byte = 0;
    require(std::from_chars(pair, pair + 2, byte, 16).ptr == pair + 2);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

template <class Type>
void read(const Json& json, Type& value);

template <class Variant, std::size_t... kIndex>
void read_variant(const Json& json, Variant& value, std::index_sequence<kIndex...> /*indices*/) {
  require(json.is_object() && json.size() == 1);
  require(((json.begin().key() == names_of(value)[kIndex] &&
            (read(json.front(), value.template emplace<kIndex>()), true)) ||
           ...));
}

template <class Integer>
Integer read_integer(const Json& json) {
  require(json.is_number_unsigned()
              ? std::in_range<Integer>(json.get<std::uint64_t>())
              : json.is_number_integer() && std::in_range<Integer>(json.get<std::int64_t>()));
  return json.get<Integer>();
}

template <class Type>
void read(const Json& json, Type& value) {
  if constexpr (HasMembers<Type>) {
    Members<Type>::each([&](const char* name, auto member) { read(json.at(name), value.*member); });
  } else if constexpr (kIsA<Type, std::variant>) {
    read_variant(json, value, std::make_index_sequence<std::variant_size_v<Type>>());
  } else if constexpr (kIsA<Type, std::optional>) {
    if (!json.is_null()) read(json, value.emplace());
  } else if constexpr (std::is_same_v<Type, CountedValues>) {
    value = counted_values_of(json.get_ref<const std::string&>());
  } else if constexpr (kIsA<Type, std::vector>) {
    require(json.is_array());
    for (const Json& each : json) read(each, value.emplace_back());
  } else if constexpr (kIsA<Type, std::pair>) {
    read(json.at(0), value.first);
    read(json.at(1), value.second);
  } else if constexpr (kIsA<Type, std::map>) {
    require(json.is_object());
    for (const auto& each : json.items()) read(each.value(), value[each.key()]);
  } else if constexpr (kIsA<Type, std::chrono::duration>) {
    typename Type::rep count{};
    read(json, count);
    value = Type(count);
  } else if constexpr (std::is_enum_v<Type>) {
    value = static_cast<Type>(read_integer<std::underlying_type_t<Type>>(json));
  } else if constexpr (std::is_integral_v<Type> && !std::is_same_v<Type, bool>) {
    value = read_integer<Type>(json);
  } else if constexpr (std::is_same_v<Type, Record>) {
    if (json.is_null()) return;
    value = record_from_json(json.at("fields"));
    value.gpus.clear();
    read(json.at("gpus"), value.gpus);
  } else if constexpr (std::is_same_v<Type, Address>) {
    read(json, value.parts);
    for (std::string& part : value.parts) part = bytes_of(part);
  } else if constexpr (!std::is_empty_v<Type>) {
    json.get_to(value);
  }
  require(is_valid(std::as_const(value)));
}

}  // namespace

std::string encode(const Message& message) {
  return write(message).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Message decode(std::string_view text) {
  const auto limit_nesting = [](int depth, Json::parse_event_t, Json&) {
    require(depth <= kMostNesting);
    return true;
  };
  try {
    Message message;
    read(Json::parse(text, limit_nesting), message);
    return message;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    throw Malformed();
  }
}

}  // namespace perftest::control
