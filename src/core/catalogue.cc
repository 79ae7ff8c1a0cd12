#include "core/catalogue.h"

#include <array>
#include <string>
#include <vector>

#include "core/errors.h"
#include "core/text.h"

namespace perftest {
namespace {

// clang-format off
constexpr std::array kTests{
  //       name             aliases    command       pattern                 latency                       -O  ranks
  TestInfo{"put_lat",       "",        Command::put, Pattern::ping_pong,     LatencyKind::half_round_trip, 1,  2,
           "put latency: half the round trip of a ping-pong"},
  TestInfo{"put_flush_lat", "",        Command::put, Pattern::one_at_a_time, LatencyKind::completion,      1,  2,
           "put latency: one put and the flush that confirms its arrival"},
  TestInfo{"put_bw",        "",        Command::put, Pattern::stream,        LatencyKind::issue_interval,  32, 2,
           "put bandwidth and message rate"},
  TestInfo{"get_lat",       "ucp_get", Command::get, Pattern::one_at_a_time, LatencyKind::round_trip,      1,  2,
           "get latency: from the request until the data is here"},
  TestInfo{"get_bw",        "",        Command::get, Pattern::stream,        LatencyKind::issue_interval,  32, 2,
           "get bandwidth and message rate"},
};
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
