// Tests and transports describe themselves, and the parser goes by those descriptions alone.
#include "core/inventory.h"

#include <gmock/gmock.h>

#include <array>
#include <set>

#include "cli/finish.h"
#include "cli/help.h"
#include "support/rows.h"

namespace perftest::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Inventory, ATransportHasNoTraitThatItDoesNotClaim) {
  Inventory inventory = app::builtin_registry().inventory;
  inventory.add_transport("pigeon", "");
  const std::string line = "-t put_bw --transport pigeon -a cuda --disable-p2p --channels 4";
  const cli::Plan unclaimed = plan_of(line, inventory);
  EXPECT_THAT(unclaimed.warnings, ElementsAre(HasSubstr("--disable-p2p has no effect"),
                                              HasSubstr("--channels 4 has no effect")));
  EXPECT_FALSE(unclaimed.rows.at(0).spec.disable_p2p);

  inventory.transports.back().channels = ChannelSupport::on_gpu;
  inventory.transports.back().honours_disable_p2p = [](const Spec& /*spec*/) { return true; };
  const cli::Plan claimed = plan_of(line, inventory);
  EXPECT_THAT(claimed.warnings, IsEmpty());
  EXPECT_TRUE(claimed.rows.at(0).spec.disable_p2p);
  EXPECT_EQ(claimed.rows.at(0).spec.channels, 4U);
}

TEST(Inventory, ATransportsOwnOptionIsParsedScopedAndDocumented) {
  static constexpr Scope kPigeons{
      [](const SpecBuilder& row) { return row.is_transfer_over("pigeon"); }, "pigeons"};
  static constexpr std::array kPigeonOptions{Option{
      0, "homing", "", Topic::own_section, "fly home", &turn_on<&Spec::global>, {}, kPigeons}};
  Inventory inventory = app::builtin_registry().inventory;
  inventory.add_transport("pigeon", "").is_implied_by = [](const Spec& spec) {
    return spec.global;
  };
  inventory.option_groups.push_back({kPigeonOptions, "Birds"});

  EXPECT_EQ(plan_of("-t put_bw --homing", inventory).rows.at(0).spec.transport, "pigeon");
  EXPECT_THAT(plan_of("-t put_bw --homing --transport lsa", inventory).warnings,
              ElementsAre("--homing has no effect: it is for pigeons"));
  EXPECT_THAT(cli::help_text(inventory, "all"), HasSubstr("Birds:\n      --homing "));
}

TEST(Inventory, AnImpliedTransportReachesThePeerThoughItsOptionDoesNotApply) {
  const Row row = plan_of("-t fadd -D bcopy").rows.at(0);
  EXPECT_EQ(row.spec.transport, "uct");
  EXPECT_EQ(row.spec.tuning.layout, std::nullopt);
  EXPECT_EQ(cli::spec_from_options(row.options, app::builtin_registry().inventory).transport,
            "uct");
}

TEST(Inventory, AServerKeepsItsOwnDeviceOnlyWhereTheTransportSaysSo) {
  const Inventory inventory = app::builtin_registry().inventory;
  const RowOptions own{"", {{"uct-device", "eth1"}}};
  const auto device_for = [&](std::string_view line) {
    return cli::spec_from_options(plan_of(line).rows.at(0).options, inventory, own)
        .tuning.uct_device;
  };
  EXPECT_EQ(device_for("-t put_bw -d eth0"), "eth1");
  EXPECT_EQ(device_for("-t put_bw"), "");
}

TEST(Inventory, NoTwoOptionsOrTestsShareAName) {
  const Inventory inventory = app::builtin_registry().inventory;
  std::set<char> letters;
  for (const Option* option : cli::option_table(inventory)) {
    EXPECT_EQ(cli::find_option(option->name, inventory), option) << option->name;
    if (option->letter == 0 || option->topic == Topic::internal) continue;
    EXPECT_TRUE(letters.insert(option->letter).second) << option->letter;
  }
  for (const TestInfo* test : inventory.tests) {
    EXPECT_EQ(inventory.find_test(test->name).test, test) << test->name;
  }
}

TEST(Inventory, EachTestSaysWhatAnIterationCountsAs) {
  const auto counts = [](std::string_view line) {
    const Traffic traffic = traffic_of(spec_of(line));
    return std::array{traffic.bytes, traffic.flops, traffic.messages};
  };
  EXPECT_THAT(counts("-t saxpy -s 1K"), ElementsAre(3072, 0, 0));
  // The size rounds up to 224 elements of three scalars, each with 16 steps of two operations.
  EXPECT_THAT(counts("-t fma_chains --type f32x3 -s 16"), ElementsAre(0, 224 * 3 * 16 * 2, 0));
  EXPECT_THAT(counts("-t allgather -s 100"), ElementsAre(100, 0, 1));
  EXPECT_THAT(counts("-t put_bw -s 100 -T 4"), ElementsAre(400, 0, 4));
  EXPECT_THAT(counts("-t put_lat -s 100 -T 4 --split"), ElementsAre(200, 0, 2));
}

}  // namespace
}  // namespace perftest::test
