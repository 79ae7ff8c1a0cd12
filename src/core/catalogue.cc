#include "core/catalogue.h"

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/errors.h"
#include "core/text.h"

namespace perftest {
namespace {

using enum Command;
constexpr Pattern kPingPong = Pattern::ping_pong;
constexpr Pattern kStream = Pattern::stream;
constexpr Pattern kSingly = Pattern::one_at_a_time;

// clang-format off
constexpr auto kTests = std::to_array<TestInfo>({
  {"put_lat", "ucp_put_single_lat", put, kPingPong, 1,
   "put latency: half the round trip of a ping-pong"},
  {"put_flush_lat", "", put, kSingly, 1,
   "put latency: one put and the flush that confirms its arrival"},
  {"put_bw", "ucp_put_single_bw", put, kStream, 32, "put bandwidth and message rate"},
  {"put_multi_lat", "", put_multi, kPingPong, 1,
   "ping-pong of one put for each element of -s, then a counter increment"},
  {"put_multi_bw", "", put_multi, kStream, 32, "a stream of such messages"},
  {"put_partial_lat", "", put_partial, kPingPong, 1,
   "put_multi_lat through index, offset and length arrays"},
  {"put_partial_bw", "", put_partial, kStream, 32,
   "put_multi_bw through index, offset and length arrays"},
  {"get_lat", "get ucp_get", get, kSingly, 1,
   "get latency: from the request until the data is here"},
  {"get_bw", "", get, kStream, 32, "get bandwidth and message rate"},
  {"add_lat", "", add, kPingPong, 1, "atomic add latency: half the round trip of a ping-pong"},
  {"add_mr", "ucp_add", add, kStream, 1, "atomic add rate"},
  {"fadd", "", fadd, kSingly, 1, "atomic fetch-and-add latency, or with -O its rate"},
  {"swap", "", swap, kSingly, 1, "atomic swap latency, or with -O its rate"},
  {"cswap", "", cswap, kSingly, 1, "atomic compare-and-swap latency, or with -O its rate"},
  {"tag_lat", "", tag, kPingPong, 1, "send and receive latency: half the round trip"},
  {"tag_bw", "", tag, kStream, 32, "send and receive bandwidth and message rate",
   Work::transfer, 1},
  {"tag_sync_lat", "", tag_sync, kPingPong, 1, "tag_lat with sends that complete once matched"},
  {"tag_sync_bw", "", tag_sync, kStream, 32, "tag_bw with sends that complete once matched"},
  {"am_lat", "", am, kPingPong, 1, "active message latency: half the round trip"},
  {"am_bw", "", am, kStream, 32, "active message bandwidth and message rate"},
  {"stream_lat", "", stream, kPingPong, 1, "latency of UCP's byte stream: half the round trip"},
  {"stream_bw", "", stream, kStream, 1, "bandwidth of UCP's byte stream"},
  {"hello", "", get, kSingly, 1, "each rank gets a number from the next, and shows it",
   Work::hello, 1, Participants::ring},
  {"allgather", "", tag, kSingly, 1, "time for every rank to gather -s bytes from each",
   Work::allgather, 1, Participants::all},
  {"saxpy", "", put, kStream, 1, "memory bandwidth of y = a x + y, summed over ranks",
   Work::saxpy, 1, Participants::all, false},
  {"fma_chains", "", put, kStream, 1, "rate of fused multiply-adds, summed over ranks",
   Work::fma_chains, 1, Participants::all, false},
});
// clang-format on

constexpr std::string_view kUcpPrefix = "ucp_";

// Every spelling of every test.
std::map<std::string, const TestInfo*> index_names() {
  std::map<std::string, const TestInfo*> names;
  for (const TestInfo& test : kTests) {
    names.emplace(test.name, &test);
    if (!test.computes()) names.emplace(std::string(kUcpPrefix).append(test.name), &test);
    for (const std::string_view alias : split(test.aliases, ' ')) {
      if (!alias.empty()) names.emplace(alias, &test);
    }
  }
  return names;
}

}  // namespace

std::span<const TestInfo> catalogue() { return kTests; }

NamedTest find_test(std::string_view name) {
  static const std::map<std::string, const TestInfo*> names = index_names();
  const std::string wanted = lowercase(name);
  if (const auto found = names.find(wanted); found != names.end()) {
    return {found->second, wanted.starts_with(kUcpPrefix) ? "ucp" : "",
            found->second->work == Work::transfer && !wanted.ends_with("_lat")};
  }
  std::vector<std::string> known;
  known.reserve(kTests.size() + names.size());
  for (const TestInfo& test : kTests) known.emplace_back(test.name);
  for (const auto& [spelling, test] : names) known.push_back(spelling);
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
