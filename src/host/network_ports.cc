#include "host/network_ports.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <optional>
#include <sstream>

#include "core/text.h"
#include "host/file_descriptor.h"
#include "host/networks.h"
#include "host/sysfs.h"

namespace perftest::host {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kBytesPerMegabit = 125'000;

struct ErrorCounter {
  std::string_view file;  // in the port's folder
  bool means_retransmits = false;
};

constexpr auto kRdmaErrorCounters = std::to_array<ErrorCounter>({
    // The counters of the InfiniBand specification.
    {"counters/symbol_error"},
    {"counters/link_error_recovery"},
    {"counters/link_downed"},
    {"counters/local_link_integrity_errors"},
    {"counters/excessive_buffer_overrun_errors"},
    {"counters/port_rcv_errors"},
    {"counters/port_rcv_remote_physical_errors"},
    {"counters/port_xmit_discards"},
    // The counters of the mlx5 driver.
    {"hw_counters/packet_seq_err", true},
    {"hw_counters/out_of_sequence", true},
    {"hw_counters/implied_nak_seq_err", true},
    {"hw_counters/local_ack_timeout_err", true},
    {"hw_counters/roce_adp_retrans", true},
    {"hw_counters/rnr_nak_retry_err"},
    {"hw_counters/out_of_buffer"},
    {"hw_counters/rx_icrc_encapsulated"},
    // The counters that mlx5 and Soft-RoCE share.
    {"hw_counters/duplicate_request", true},
    // The counters of Soft-RoCE.
    {"hw_counters/rcvd_seq_err", true},
    {"hw_counters/out_of_seq_request", true},
    {"hw_counters/completer_retry_err", true},
    {"hw_counters/retry_exceeded_err", true},
    {"hw_counters/rcvd_rnr_err"},
    {"hw_counters/send_err"},
    {"hw_counters/link_downed"},
    // The counters of Broadcom's cards.
    {"hw_counters/to_retransmits", true},
    {"hw_counters/seq_err_naks_rcvd", true},
    // The counters of Amazon's Elastic Fabric Adapter.
    {"hw_counters/retrans_pkts", true},
    {"hw_counters/rx_drops"},
});

// The columns of /proc/net/dev that count errors, by their names in sysfs.
constexpr auto kNetdevErrorColumns = std::to_array<std::pair<std::size_t, std::string_view>>(
    {{2, "rx_errors"}, {3, "rx_dropped"}, {10, "tx_errors"}, {11, "tx_dropped"}});

std::string counter_name_of(const ErrorCounter& counter) {
  return std::string(counter.file.substr(counter.file.find('/') + 1));
}

// The kernel writes -1 where the machine has one node, or the firmware does not say.
std::optional<int> numa_node_of(const fs::path& device_folder) {
  const std::optional<int> node = number_in<int>(device_folder / "device/numa_node");
  return node >= 0 ? node : std::nullopt;
}

std::string firmware_of_interface(const std::string& name) {
  ethtool_drvinfo driver{};
  driver.cmd = ETHTOOL_GDRVINFO;
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_data = reinterpret_cast<char*>(&driver);
  const FileDescriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (::ioctl(socket.get(), SIOCETHTOOL, &request) != 0) return {};
  const std::string_view field(driver.fw_version, sizeof driver.fw_version);
  const std::string_view version = field.substr(0, field.find('\0'));
  return version == "N/A" ? "" : printable(version);
}

std::string link_layer_of_interface(const fs::path& folder) {
  switch (number_in<int>(folder / "type").value_or(ARPHRD_VOID)) {
    case ARPHRD_ETHER: return "ethernet";
    case ARPHRD_INFINIBAND: return "infiniband";
    case ARPHRD_LOOPBACK: return "loopback";
    default: return {};
  }
}

NetworkPort describe_interface(const fs::path& folder, std::span<const NetworkAddress> addresses) {
  NetworkPort port{{.name = folder.filename(),
                    .kind = std::string(NetworkDevice::kNetdev),
                    .state = first_line_of(folder / "operstate"),
                    .link_layer = link_layer_of_interface(folder),
                    .mtu = number_in<std::uint32_t>(folder / "mtu"),
                    .numa_node = numa_node_of(folder)}};
  NetworkDevice& device = port.device;
  // A driver that does not report its state, such as the loopback's, works while it has a carrier.
  if (device.state == "unknown" && number_in<int>(folder / "carrier") == 1) device.state = "up";
  if (const int megabits = number_in<int>(folder / "speed").value_or(0); megabits > 0) {
    device.rate_bytes_per_s = static_cast<std::uint64_t>(megabits) * kBytesPerMegabit;
  }
  port.folder = folder;
  const auto own = std::ranges::find(addresses, device.name, &NetworkAddress::interface);
  port.has_address = own != addresses.end();
  if (port.has_address) device.address = own->address;
  port.is_lower = std::ranges::any_of(sorted_entries_of(folder), [](const fs::path& entry) {
    return entry.filename().string().starts_with("upper_");
  });
  return port;
}

// The largest of RDMA's sizes of packet that fits into an Ethernet frame beside RoCE's headers.
std::uint32_t roce_mtu(std::uint32_t interface_mtu) {
  constexpr std::uint32_t kHeaderBytes = 96;
  std::uint32_t mtu = 4096;
  while (mtu > 256 && mtu + kHeaderBytes > interface_mtu) mtu /= 2;
  return mtu;
}

NetworkPort describe_rdma_port(const fs::path& card, const fs::path& folder,
                               const fs::path& interfaces) {
  // Such as "4: ACTIVE".
  const std::string state = lowercase(first_line_of(folder / "state"));
  NetworkPort port{{.name = card.filename().string() + ':' + folder.filename().string(),
                    .kind = std::string(NetworkDevice::kRdma),
                    .state = state.substr(state.find(' ') + 1),
                    .link_layer = lowercase(first_line_of(folder / "link_layer")),
                    .firmware = first_line_of(card / "fw_ver"),
                    .numa_node = numa_node_of(card)}};
  port.netdev = first_line_of(folder / "gid_attrs/ndevs/0");
  // A card that aggregates its links shows one port, with the rate of one link.
  const int links = number_in<int>(interfaces / port.netdev / "bonding/ad_num_ports").value_or(1);
  // Such as "200 Gb/sec (4X HDR)". A port that is down shows a rate too, which means nothing.
  const double gigabits = number_in<double>(folder / "rate").value_or(0) * std::max(links, 1);
  if (gigabits > 0 && port.device.is_up()) {
    port.device.rate_bytes_per_s =
        static_cast<std::uint64_t>(std::llround(gigabits * 1000)) * kBytesPerMegabit;
  }
  port.folder = folder;
  if (const auto mtu = number_in<std::uint32_t>(interfaces / port.netdev / "mtu")) {
    port.device.mtu = roce_mtu(*mtu);
  }
  return port;
}

PortCounters read_rdma_counters(const fs::path& folder) {
  PortCounters counters;
  const auto read_bytes = [&](const char* sent, const char* received, std::uint64_t unit) {
    const auto sent_units = number_in<std::uint64_t>(folder / sent);
    if (!sent_units) return false;
    counters.sent_bytes = *sent_units * unit;
    counters.received_bytes = number_in<std::uint64_t>(folder / received).value_or(0) * unit;
    return true;
  };
  // InfiniBand counts words of four bytes.
  counters.counts_bytes = read_bytes("counters/port_xmit_data", "counters/port_rcv_data", 4) ||
                          read_bytes("hw_counters/tx_bytes", "hw_counters/rx_bytes", 1);
  if (!counters.counts_bytes) {
    counters.sent_packets = number_in<std::uint64_t>(folder / "hw_counters/sent_pkts").value_or(0);
  }
  for (const ErrorCounter& counter : kRdmaErrorCounters) {
    if (const auto count = number_in<std::uint64_t>(folder / counter.file)) {
      counters.errors[counter_name_of(counter)] = *count;
    }
  }
  return counters;
}

// After two lines of headings, each has a name, a colon, and eight columns for each direction.
void read_interface_counters(const fs::path& file, NetworkCounters& all) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.rfind(':');
    if (colon == std::string::npos) continue;
    std::array<std::uint64_t, 16> columns{};
    std::istringstream numbers(line.substr(colon + 1));
    for (std::uint64_t& column : columns) numbers >> column;
    const std::size_t start = line.find_first_not_of(' ');
    PortCounters& counters = all.ports[line.substr(start, colon - start)];
    counters = {.counts_bytes = true, .sent_bytes = columns[8], .received_bytes = columns[0]};
    for (const auto& [column, name] : kNetdevErrorColumns) {
      counters.errors.emplace(name, columns.at(column));
    }
  }
}

// Each protocol has a line of names, and then one of their values.
void read_tcp_counters(const fs::path& file, NetworkCounters& all) {
  std::ifstream lines(file);
  for (std::string names, values; std::getline(lines, names) && std::getline(lines, values);) {
    if (!names.starts_with("Tcp:")) continue;
    std::istringstream name_words(names);
    std::istringstream value_words(values);
    for (std::string name, value; name_words >> name && value_words >> value;) {
      if (name == "OutSegs") std::istringstream(value) >> all.tcp_segments;
      if (name == "RetransSegs") std::istringstream(value) >> all.tcp_retransmits;
    }
  }
}

}  // namespace

std::vector<NetworkPort> network_ports(const fs::path& root) {
  const fs::path interfaces = root / "sys/class/net";
  std::vector<NetworkPort> ports;
  for (const fs::path& card : sorted_entries_of(root / "sys/class/infiniband")) {
    for (const fs::path& folder : sorted_entries_of(card / "ports")) {
      ports.push_back(describe_rdma_port(card, folder, interfaces));
    }
  }
  const std::vector<NetworkAddress> addresses = network_addresses();
  for (const fs::path& folder : sorted_entries_of(interfaces)) {
    NetworkPort port = describe_interface(folder, addresses);
    std::error_code absent;
    if (fs::exists(folder / "device", absent)) {
      port.device.firmware = firmware_of_interface(port.device.name);
    } else if (!port.device.is_up() || (port.is_lower && !port.has_address)) {
      continue;
    }
    ports.push_back(std::move(port));
  }
  return ports;
}

NetworkCounters read_network_counters(std::span<const NetworkPort> ports, const fs::path& root) {
  NetworkCounters all;
  for (const NetworkPort& port : ports) {
    if (port.device.is_rdma()) all.ports[port.device.name] = read_rdma_counters(port.folder);
  }
  read_interface_counters(root / "proc/net/dev", all);
  read_tcp_counters(root / "proc/net/snmp", all);
  return all;
}

bool counts_retransmits(std::string_view counter) {
  return std::ranges::any_of(kRdmaErrorCounters, [&](const ErrorCounter& each) {
    return each.means_retransmits && counter_name_of(each) == counter;
  });
}

}  // namespace perftest::host
