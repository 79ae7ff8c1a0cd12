#include "run/placement.h"

#include <gmock/gmock.h>

namespace perftest::run {
namespace {

using testing::ElementsAre;

HostInfo host(std::vector<unsigned> cpus, std::string machine = "one") {
  HostInfo info;
  info.cpus = std::move(cpus);
  info.machine_id = std::move(machine);
  return info;
}

Placement place(const HostInfo& initiator, const HostInfo& target, std::uint32_t senders,
                bool target_spins) {
  return run::place({initiator, senders},
                    target_spins ? Demand{target, senders} : Demand{target, 0, senders});
}

TEST(Placement, RanksOnOneMachineTakeTurns) {
  const Placement placement = place(host({0, 1, 2, 3}), host({0, 1, 2, 3}), 2, true);
  EXPECT_THAT(placement.initiator, ElementsAre(0, 2));
  EXPECT_THAT(placement.target, ElementsAre(1, 3));
  EXPECT_FALSE(placement.oversubscribed);
}

TEST(Placement, RanksOnDifferentMachinesDoNotCompete) {
  const Placement placement = place(host({0, 1}), host({0, 1}, "two"), 2, true);
  EXPECT_THAT(placement.target, ElementsAre(0, 1));
  EXPECT_FALSE(placement.oversubscribed);
}

TEST(Placement, TheRankWithLessChoiceGoesFirst) {
  const Placement placement = place(host({0, 1}), host({0}), 1, true);
  EXPECT_THAT(placement.initiator, ElementsAre(1));
  EXPECT_FALSE(placement.oversubscribed);
}

TEST(Placement, OnlySpinningThreadsOversubscribe) {
  EXPECT_TRUE(place(host({0, 1}), host({0, 1}), 2, true).oversubscribed);
  EXPECT_TRUE(place(host({0, 1}), host({0, 1}), 3, false).oversubscribed);
  const Placement passive = place(host({0, 1}), host({0, 1}), 2, false);
  EXPECT_FALSE(passive.oversubscribed);
  EXPECT_THAT(passive.initiator, ElementsAre(0, 1));
  EXPECT_EQ(passive.target.size(), 2U);
}

}  // namespace
}  // namespace perftest::run
