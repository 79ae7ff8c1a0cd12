#include "core/statistics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace perftest {
namespace {

// Of 400 seeded runs, the part whose interval holds the true mean. Each sample is lognormal, with
// its logarithm correlated to the previous one's, and one in a hundred has a Pareto tail on top.
double coverage(double correlation, double pairing, int samples) {
  constexpr int kRuns = 400;
  constexpr double kTailIndex = 2.5;
  const double truth = std::exp(pairing * pairing / 2) + 0.01 * 10 * kTailIndex / (kTailIndex - 1);
  std::mt19937_64 random(7);
  std::normal_distribution normal;
  std::uniform_real_distribution uniform;
  int covered = 0;
  for (int run = 0; run < kRuns; ++run) {
    Segments segments;
    double state = normal(random);
    double sum = 0;
    for (int i = 0; i < samples; ++i) {
      state = correlation * state + std::sqrt(1 - correlation * correlation) * normal(random);
      double time = std::exp(pairing * state);
      if (uniform(random) < 0.01) time += 10 * std::pow(1 - uniform(random), -1 / kTailIndex);
      segments.add({1, Seconds(time)});
      sum += time;
    }
    covered += std::abs(std::log(sum / samples / truth)) <= segments.margin().value() ? 1 : 0;
  }
  return static_cast<double>(covered) / kRuns;
}

TEST(Interval, CoversTheMeanOfCorrelatedHeavyTailedSamplesAbout19TimesIn20) {
  for (const double correlation : {0.0, 0.9, 0.98}) {
    const double covered = coverage(correlation, 0.5, 4000);
    EXPECT_GE(covered, 0.91) << correlation;
    EXPECT_LE(covered, 0.985) << correlation;
  }
}

TEST(Interval, NeedsThreeBatchesAndWeighsThemByTheirLength) {
  Segments segments;
  segments.add({1000, Seconds(1)});
  segments.add({3000, Seconds(3)});
  EXPECT_FALSE(segments.margin());
  segments.add({2000, Seconds(2)});
  EXPECT_NEAR(segments.margin().value(), 0, 1e-12);
}

}  // namespace
}  // namespace perftest
