#include "run/common_clock.h"

#include <gtest/gtest.h>

#include <chrono>

namespace perftest::run {
namespace {

using namespace std::chrono_literals;

TEST(ClockOffset, IsExactlyZeroForOneClockHoweverUnevenTheRoundTrip) {
  ClockOffset offset;
  offset.add_round_trip(1000us, 1001us, 1900us);
  EXPECT_EQ(offset.estimate(), 0ns);
}

TEST(ClockOffset, IsTheMiddleOfWhatOneRoundTripAllows) {
  for (const std::chrono::nanoseconds ahead : {1h, -1h}) {
    ClockOffset offset;
    offset.add_round_trip(2h, 2h + ahead + 10us, 2h + 100us);
    EXPECT_EQ(offset.estimate(), ahead - 40us);
  }
}

TEST(ClockOffset, ASlowRoundTripDoesNotSpoilWhatAQuickOneHasShown) {
  ClockOffset offset;
  offset.add_round_trip(0us, 1h + 5us, 10us);
  offset.add_round_trip(1ms, 1h + 9ms, 10ms);
  EXPECT_EQ(offset.estimate(), 1h);
}

TEST(ClockOffset, FollowsAClockThatDrifts) {
  ClockOffset offset;
  offset.add_round_trip(0us, 1h + 5us, 10us);
  offset.add_round_trip(100s, 100s + 1h + 2ms + 5ms, 100s + 10ms);
  EXPECT_EQ(offset.estimate(), 1h + 2ms);
}

TEST(ClockOffset, StartsAfreshWhenARoundTripContradictsTheEarlierOnes) {
  ClockOffset offset;
  offset.add_round_trip(0us, 1h + 5us, 10us);
  offset.add_round_trip(1ms, 2h + 1ms + 5us, 1ms + 10us);
  EXPECT_EQ(offset.estimate(), 2h);
}

}  // namespace
}  // namespace perftest::run
