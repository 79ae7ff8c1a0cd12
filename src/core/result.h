// What came of one Spec, and the description of the system that it ran on.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/distribution.h"
#include "core/metric.h"
#include "core/spec.h"
#include "core/units.h"

namespace perftest {

enum class RowStatus : std::uint8_t { planned, ok, skipped, failed };

enum class Note : std::uint8_t {
  cache_resident,
  oversubscribed,
  unstable,
  interrupted,
  grouped,
  outlier
};

std::string_view name_of(RowStatus status);
std::string_view name_of(Note note);
std::string_view meaning_of(Note note);

struct Latency {
  std::uint64_t samples = 0;
  Seconds mean{}, min{}, p50{}, p90{}, p99{}, p999{}, max{};
  Seconds chosen{};  // the percentile of -R, else the median
};

// The headline figure of each rank, in a test that all run.
struct AcrossRanks {
  std::vector<double> figures;  // by rank
  std::vector<std::string> hosts;
  std::size_t slowest = 0;

  double sum() const;
  double mean() const { return sum() / static_cast<double>(figures.size()); }
  double min() const;
  double max() const;
};

// Totals of the timed region. docs/method.md defines each.
struct Figures {
  std::uint64_t warmup_iterations = 0;
  std::uint64_t iterations = 0;
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
  Seconds time{};
  Latency latency{};
  Distribution distribution{};     // behind `latency`; dropped once the row is final
  std::optional<double> margin{};  // see margin_of()
  std::optional<AcrossRanks> across_ranks{};

  double bandwidth_bytes_per_s() const { return static_cast<double>(bytes) / time.count(); }
  double messages_per_s() const { return static_cast<double>(messages) / time.count(); }
};

// What one rank of hello read.
struct Greeting {
  int rank = 0;
  int from = 0;
  std::int64_t value = 0;
};

struct GpuInfo {
  int rank = 0;
  int index = 0;
  std::string name;
  std::string bus_id;
  std::string runtime;  // its name and version
};

struct Result {
  Spec spec;  // with `auto` and the transport's defaults resolved, once the row has got that far
  RowStatus status = RowStatus::planned;
  std::string reason{};
  std::string path{};  // how the transport moved the bytes
  std::vector<int> ranks{};
  std::vector<std::vector<unsigned>> cpus{};  // for each of `ranks`, the CPUs that its senders had
  std::vector<GpuInfo> gpus{};                // of those ranks that used one
  std::set<Note> notes{};
  std::optional<Figures> figures{};  // present exactly when the status is ok
  std::vector<Greeting> greetings{};
  std::uint32_t rounds = 1;    // of --repeat that the figures cover
  std::string limit_missed{};  // how it fell short of --min-bw or --max-lat
};

// In bytes, messages or flops a second, or in seconds. The result has figures.
double headline_of(const Result& result);
// The sum over ranks where there is one, else bytes over seconds.
double bandwidth_of(const Result& result);

// A finding of --all-pairs: a link or a rank that is much slower than its like.
struct Verdict {
  std::string name;  // of the row
  std::uint64_t size_bytes = 0;
  bool is_rank = false;
  std::vector<int> ranks;
  double ratio = 0;  // of its speed to the typical one
  std::string text;
};

// All that came of one row of the plan: a result, or under --all-pairs one for each ordered pair.
struct Outcome {
  std::vector<Result> results;
  std::vector<Verdict> verdicts{};
};

struct HostInfo {
  int rank = 0;
  std::string name;
  std::string cpu_model;
  std::vector<unsigned> cpus;  // those that the rank may use, best first
  std::uint32_t cores = 0;     // so many of those are on different cores
  std::uint64_t last_cache_bytes = 0;
  std::string machine_id;        // equal for ranks that compete for the same CPUs and memory
  std::string memory_domain_id;  // equal for ranks that can map each other's memory
  std::map<std::string, std::string> libraries;
  std::map<std::string, std::string> environment;  // only the variables that tune transports

  bool picks_path() const { return environment.contains("UCX_TLS"); }
};

struct System {
  std::string started;          // in UTC, as ISO 8601
  std::string launch;           // empty if nothing was launched
  std::vector<HostInfo> hosts;  // the printing rank's comes first
  std::vector<Verdict> verdicts{};
};

}  // namespace perftest
