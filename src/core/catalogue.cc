#include "core/catalogue.h"

#include <array>
#include <string>
#include <vector>

#include "core/errors.h"
#include "core/text.h"

namespace perftest {
namespace {

using enum LatencyKind;

// clang-format off
constexpr auto kTests = std::to_array<TestInfo>({
  {"put_lat", "ucp_put_single_lat", Command::put, Pattern::ping_pong, half_round_trip, 1, 2,
   "put latency: half the round trip of a ping-pong"},
  {"put_flush_lat", "", Command::put, Pattern::one_at_a_time, completion, 1, 2,
   "put latency: one put and the flush that confirms its arrival"},
  {"put_bw", "ucp_put_single_bw", Command::put, Pattern::stream, issue_interval, 32, 2,
   "put bandwidth and message rate"},
  {"put_multi_lat", "", Command::put_multi, Pattern::ping_pong, half_round_trip, 1, 2,
   "ping-pong of one put for each element of -s, then a counter increment"},
  {"put_multi_bw", "", Command::put_multi, Pattern::stream, issue_interval, 32, 2,
   "a stream of such messages"},
  {"put_partial_lat", "", Command::put_partial, Pattern::ping_pong, half_round_trip, 1, 2,
   "put_multi_lat through index, offset and length arrays"},
  {"put_partial_bw", "", Command::put_partial, Pattern::stream, issue_interval, 32, 2,
   "put_multi_bw through index, offset and length arrays"},
  {"get_lat", "ucp_get", Command::get, Pattern::one_at_a_time, round_trip, 1, 2,
   "get latency: from the request until the data is here"},
  {"get_bw", "", Command::get, Pattern::stream, issue_interval, 32, 2,
   "get bandwidth and message rate"},
});
// clang-format on

constexpr std::string_view kUcpPrefix = "ucp_";

std::vector<std::string> spellings(const TestInfo& test) {
  std::vector<std::string> names{std::string(test.name), std::string(kUcpPrefix).append(test.name)};
  for (const std::string_view alias : split(test.aliases, ' ')) {
    if (!alias.empty()) names.emplace_back(alias);
  }
  return names;
}

}  // namespace

std::span<const TestInfo> catalogue() { return kTests; }

NamedTest find_test(std::string_view name) {
  const std::string wanted = lowercase(name);
  std::vector<std::string> known;
  for (const TestInfo& test : kTests) {
    for (const std::string& spelling : spellings(test)) {
      if (spelling == wanted) return {&test, wanted.starts_with(kUcpPrefix) ? "ucp" : ""};
      known.push_back(spelling);
    }
  }
  throw UsageError("no such test; the nearest is " + nearest(wanted, known) +
                   ", and --list shows them all");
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

}  // namespace perftest
