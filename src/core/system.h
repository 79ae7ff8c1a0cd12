// The system that a run's results come from, and the verdicts on it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/acceptance.h"
#include "core/criteria.h"

namespace perftest {

struct GpuInfo {
  int rank = 0;
  int index = 0;
  std::string name;
  std::string bus_id;
  std::string runtime;  // its name and version

  bool is_emulated() const { return name.starts_with("Emulated"); }
};

// A fault that --all-pairs or --accept has found.
struct Verdict {
  // The values of `kind`. A host's card or GPU is of the kind `host`, and has a `device`.
  static constexpr std::string_view kLink = "link";
  static constexpr std::string_view kRank = "rank";
  static constexpr std::string_view kHost = "host";
  static constexpr std::string_view kFabric = "fabric";  // nearly all links of a rail
  // The values of `problem`.
  static constexpr std::string_view kDead = "dead";
  static constexpr std::string_view kSlow = "slow";
  static constexpr std::string_view kLossy = "lossy";
  static constexpr std::string_view kMemory = "memory";
  static constexpr std::string_view kCompute = "compute";

  std::string name;  // of the row
  std::uint64_t size_bytes = 0;
  std::string kind;
  std::vector<int> ranks;
  double ratio = 0;  // the speed over the typical or the expected speed
  std::string text;
  // The first release saved none of these.
  std::vector<std::string> hosts{};
  std::string device{};
  std::string problem{};
  bool is_confirmed = false;
};

// A network interface, or a port of an RDMA card. What is not known is empty.
struct NetworkDevice {
  static constexpr std::string_view kNetdev = "netdev";
  static constexpr std::string_view kRdma = "rdma";

  std::string name;  // such as "eth0" or "mlx5_0:1"
  std::string kind;
  std::string state{};
  std::string link_layer{};
  std::optional<std::uint64_t> rate_bytes_per_s{};  // each way
  std::optional<std::uint32_t> mtu{};
  std::string firmware{};
  std::optional<int> numa_node{};
  std::string address{};  // the first IP address of an interface, which is never saved

  bool is_rdma() const { return kind == kRdma; }
  bool is_up() const { return state == "up" || state == "active"; }
};

// Network cards and GPUs that are next to the same CPUs. Cards whose link is down are left out.
struct DeviceGroup {
  std::vector<unsigned> cpus{};  // ascending; only those that the rank may use
  std::vector<std::string> rdma_cards{};
  std::vector<std::string> interfaces{};
  std::vector<std::string> gpus{};  // by PCI address, in lower case
};

struct HostInfo {
  int rank = 0;
  std::optional<int> local_rank;  // among the ranks that were started together on its host
  std::string name;
  std::string cpu_model;
  std::vector<unsigned> cpus;  // those that the rank may use, best first
  std::uint32_t cores = 0;     // how many of `cpus` are on different cores
  std::uint64_t last_cache_bytes = 0;
  bool is_virtual = false;                 // a hypervisor decides where `cpus` really are
  bool cpus_are_listed = false;            // by -c, so their order is the user's
  std::vector<DeviceGroup> device_groups;  // none on a host with one NUMA node
  std::string machine_id;        // equal for ranks that compete for the same CPUs and memory
  std::string memory_domain_id;  // equal for ranks that can map each other's memory
  std::string network_id;        // equal for ranks that have the same network interfaces
  std::map<std::string, std::string> libraries;
  std::map<std::string, std::string> environment;  // only the variables that tune transports
  std::vector<NetworkDevice> devices;
  // The CPUs of the whole host, whatever the rank may use.
  std::uint32_t cpu_count = 0;
  std::uint64_t memory_bytes = 0;
  std::vector<std::string> gpus;  // each by its PCI vendor and device, such as "10de:2330"

  bool picks_path() const { return environment.contains("UCX_TLS"); }
};

// How the results of --ab came about. System::hosts are those of command A.
struct AbRun {
  static constexpr std::array<std::string_view, 2> kSides{"A", "B"};

  std::array<std::string, 2> commands;
  Criteria criteria;
  std::vector<HostInfo> hosts_of_b{};
};

struct System {
  std::string started;          // in UTC, as ISO 8601
  std::string launch;           // empty if nothing was launched
  std::vector<HostInfo> hosts;  // the printing rank's comes first
  std::vector<Verdict> verdicts{};
  std::optional<AbRun> ab{};
  std::optional<Acceptance> acceptance{};
};

}  // namespace perftest
