#include "host/networks.h"

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

namespace perftest::host {
namespace {

std::string interfaces_in_order(const std::map<std::string, std::string>& tuning_variables) {
  std::vector<NetworkAddress> addresses{{"", "ib0", true, 100},
                                        {"", "fast", false, 25'000},
                                        {"", "eth1", false, 1000},
                                        {"", "eth10", false, 1000}};
  sort_least_used_first(addresses, tuning_variables);
  std::string names;
  for (const NetworkAddress& each : addresses) names += each.interface + ' ';
  return names;
}

TEST(Networks, TheSlowestComeFirstAndThoseWithRdmaLast) {
  EXPECT_EQ(interfaces_in_order({}), "eth1 eth10 fast ib0 ");
}

TEST(Networks, ThoseThatATuningVariableNamesComeAfterAllOthers) {
  EXPECT_EQ(interfaces_in_order({{"UCX_NET_DEVICES", "fast,eth1"}}), "eth10 ib0 eth1 fast ");
}

TEST(Networks, ThoseThatATuningVariableExcludesKeepTheirPlace) {
  EXPECT_EQ(interfaces_in_order(
                {{"UCX_NET_DEVICES", "^fast,eth1"}, {"OMPI_MCA_btl_tcp_if_exclude", "eth10"}}),
            "eth1 eth10 fast ib0 ");
}

}  // namespace
}  // namespace perftest::host
