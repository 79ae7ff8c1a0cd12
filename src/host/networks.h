// The addresses by which other hosts may reach this one.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace perftest::host {

struct NetworkAddress {
  std::string address;  // numeric
  std::string interface;
  bool has_rdma = false;
  std::int64_t megabits_per_s = 0;  // 0 if the kernel does not say
};

// The addresses of the interfaces that are up, except loopback and link-local ones.
std::vector<NetworkAddress> network_addresses();

// Whether a tuning variable lists the device among those to use.
bool is_chosen(const std::string& interface, const std::map<std::string, std::string>& variables);

// Puts first the networks that a test is least likely to use: those that no tuning variable names,
// that have no RDMA, and that are slowest, since libraries choose the fastest.
void sort_least_used_first(std::vector<NetworkAddress>& addresses,
                           const std::map<std::string, std::string>& tuning_variables);

}  // namespace perftest::host
