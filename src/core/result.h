// What came of one Spec, and the description of the system that it ran on.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/spec.h"
#include "core/units.h"

namespace perftest {

enum class RowStatus : std::uint8_t { planned, ok, skipped, failed };

enum class Note : std::uint8_t { cache_resident, oversubscribed, unstable, interrupted, grouped };

std::string_view name_of(RowStatus status);
std::string_view name_of(Note note);
std::string_view meaning_of(Note note);

struct Latency {
  std::uint64_t samples = 0;
  Seconds mean{}, min{}, p50{}, p90{}, p99{}, p999{}, max{};
};

// Totals of the timed region. docs/method.md defines each.
struct Figures {
  std::uint64_t warmup_iterations = 0;
  std::uint64_t iterations = 0;
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
  Seconds time{};
  Latency latency;

  double bandwidth_bytes_per_s() const { return static_cast<double>(bytes) / time.count(); }
  double messages_per_s() const { return static_cast<double>(messages) / time.count(); }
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
};

struct HostInfo {
  int rank = 0;
  std::string name;
  std::string cpu_model;
  std::vector<unsigned> cpus;  // those that the rank may use, best first
  std::uint64_t last_cache_bytes = 0;
  std::string machine_id;        // equal for ranks that compete for the same CPUs and memory
  std::string memory_domain_id;  // equal for ranks that can map each other's memory
  std::map<std::string, std::string> libraries;
  std::map<std::string, std::string> environment;  // only the variables that tune transports
};

struct System {
  std::string started;          // in UTC, as ISO 8601
  std::string launch;           // empty if nothing was launched
  std::vector<HostInfo> hosts;  // the printing rank's comes first
};

}  // namespace perftest
