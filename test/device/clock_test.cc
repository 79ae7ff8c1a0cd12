#include "device/cpu/clock.h"

#include <gtest/gtest.h>

namespace perftest::cpu {
namespace {

TEST(CpuClock, SamplesGrowWithTheTimeThatAReadingTakes) {
  EXPECT_EQ(sample_factor_for(Seconds(0)), 1U);
  EXPECT_EQ(sample_factor_for(std::chrono::nanoseconds(25)), 1U);
  EXPECT_EQ(sample_factor_for(std::chrono::nanoseconds(1000)), 34U);
}

}  // namespace
}  // namespace perftest::cpu
