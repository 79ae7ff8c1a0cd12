// The system that a run's results come from, and the verdicts on it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace perftest {

struct GpuInfo {
  int rank = 0;
  int index = 0;
  std::string name;
  std::string bus_id;
  std::string runtime;  // its name and version
};

// A finding of --all-pairs: a link or a rank that is much slower than comparable ones.
struct Verdict {
  std::string name;  // of the row
  std::uint64_t size_bytes = 0;
  bool is_rank = false;
  std::vector<int> ranks;
  double ratio = 0;  // the speed of the link or rank over the typical speed
  std::string text;
};

struct HostInfo {
  int rank = 0;
  std::optional<int> local_rank;  // among the ranks that were started together on its host
  std::string name;
  std::string cpu_model;
  std::vector<unsigned> cpus;  // those that the rank may use, best first
  std::uint32_t cores = 0;     // how many of `cpus` are on different cores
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
