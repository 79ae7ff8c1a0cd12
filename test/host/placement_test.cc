#include "host/placement.h"

#include <gmock/gmock.h>

namespace perftest::host {
namespace {

using testing::ElementsAre;

HostInfo host_with(std::vector<unsigned> cpus, std::string machine = "one") {
  HostInfo info;
  info.cpus = std::move(cpus);
  info.machine_id = std::move(machine);
  return info;
}

Placement place(const HostInfo& initiator, const HostInfo& target, std::uint32_t senders,
                bool target_spins) {
  return host::place({initiator, senders},
                     target_spins ? Demand{target, senders} : Demand{target, 0, senders});
}

TEST(Placement, RanksOnOneMachineTakeTurns) {
  const Placement placement = place(host_with({0, 1, 2, 3}), host_with({0, 1, 2, 3}), 2, true);
  EXPECT_THAT(placement.initiator, ElementsAre(0, 2));
  EXPECT_THAT(placement.target, ElementsAre(1, 3));
  EXPECT_FALSE(placement.oversubscribed);
}

TEST(Placement, RanksOnDifferentMachinesDoNotCompete) {
  const Placement placement = place(host_with({0, 1}), host_with({0, 1}, "two"), 2, true);
  EXPECT_THAT(placement.target, ElementsAre(0, 1));
  EXPECT_FALSE(placement.oversubscribed);
}

TEST(Placement, TheRankWithLessChoiceGoesFirst) {
  const Placement placement = place(host_with({0, 1}), host_with({0}), 1, true);
  EXPECT_THAT(placement.initiator, ElementsAre(1));
  EXPECT_FALSE(placement.oversubscribed);
}

TEST(Placement, OnlySpinningThreadsOversubscribe) {
  EXPECT_TRUE(place(host_with({0, 1}), host_with({0, 1}), 2, true).oversubscribed);
  EXPECT_TRUE(place(host_with({0, 1}), host_with({0, 1}), 3, false).oversubscribed);
  const Placement passive = place(host_with({0, 1}), host_with({0, 1}), 2, false);
  EXPECT_FALSE(passive.oversubscribed);
  EXPECT_THAT(passive.initiator, ElementsAre(0, 1));
  EXPECT_EQ(passive.target.size(), 2U);
}

TEST(Placement, RanksWithTheSameCpusDivideThemAndBoundOnesKeepTheirs) {
  HostInfo unbound;
  unbound.cpus = {0, 1, 2, 3, 4, 5, 6, 7};
  unbound.cores = 4;
  HostInfo elsewhere = unbound;
  elsewhere.machine_id = "another";
  const std::vector<CpuSet> sets = divide_cpus({&unbound, &unbound, &elsewhere});
  EXPECT_THAT(sets[0].cpus, ElementsAre(0, 1, 4, 5));
  EXPECT_THAT(sets[1].cpus, ElementsAre(2, 3, 6, 7));
  EXPECT_EQ(sets[1].cores, 2U);
  EXPECT_EQ(sets[2].cpus, unbound.cpus);
  EXPECT_FALSE(sets[0].crowded);
  EXPECT_FALSE(divide_cpus(std::vector<const HostInfo*>(8, &unbound)).back().crowded);
  EXPECT_TRUE(divide_cpus(std::vector<const HostInfo*>(9, &unbound)).front().crowded);
}

}  // namespace
}  // namespace perftest::host
