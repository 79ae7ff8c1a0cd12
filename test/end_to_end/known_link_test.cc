// Ground truth: two network namespaces, joined by a link of known rate.
#include "end_to_end/common.h"
#include "support/rows.h"

namespace perftest::test {
namespace {

class KnownLink : public testing::Test {
 protected:
  void SetUp() override {
    if (!kHaveUcx) GTEST_SKIP() << "built without UCX";
  }

  static Finished across(const std::string& arguments, const std::string& environment = {}) {
    return Process(fmt::format("env {} " PERFTEST_SOURCE_DIR
                               "/test/across_link.sh --format json {}",
                               environment, arguments))
        .finish();
  }

  static constexpr double kBurstBytes = 72 * 1024;
  static constexpr int kNoNamespaces = 77;
  static constexpr const char* kWhyNot = "network namespaces with veth and tbf cannot be made here";
};

TEST_F(KnownLink, NoShortStreamReadsAboveItsRateAndBurst) {
  const Scratch scratch;
  std::string tests;
  for (const std::string& name : test_names(~kAtomics)) {
    if (!name.ends_with("_bw")) continue;
    tests += "-t " + name + "\n";
    if (app::builtin_registry().inventory.find_test(name).test->uses(kCopies))
      tests += "--transport proxy -t " + name + "\n";
  }
  // The bound allows one burst, and so one stretch. After a single slow iteration of warm-up, the
  // run would be cut into several.
  const Finished finished =
      across(fmt::format("--strict -b {} -b {}", scratch.write("tests", tests),
                         scratch.write("lengths", "-s 4096 -n 64 -w 64\n-s 1M -n 2 -w 0")));
  if (finished.code == kNoNamespaces) GTEST_SKIP() << kWhyNot;
  const json rows = results_of(finished);
  EXPECT_GE(rows.size(), 24U);
  for (const json& row : rows) {
    EXPECT_LE(row["bytes"].get<double>(), 400e6 / 8 * row["seconds"].get<double>() + kBurstBytes)
        << row;
  }
}

TEST_F(KnownLink, AMessageThatTakesLongerThanTheTimeoutIsNotGivenUpOn) {
  const Scratch scratch;
  const Finished finished =
      across("-s 120M -n 1 -w 0 --timeout 2s -b " + scratch.write("tests", "-t put_bw\n-t tag_bw"));
  if (finished.code == kNoNamespaces) GTEST_SKIP() << kWhyNot;
  for (const json& row : results_of(finished)) EXPECT_GT(row.value("seconds", 0.0), 2) << row;
}

TEST_F(KnownLink, CuttingItEndsTheRunAtTheTimeout) {
  const Finished finished = across("-t put_bw -s 64K -n 0 --timeout 2s", "CUT_AFTER=3");
  if (finished.code == kNoNamespaces) GTEST_SKIP() << kWhyNot;
  EXPECT_THAT(reason_of(results_of(finished, 1).at(0)),
              HasSubstr("lost the peer, rank 1 on node1"));
}

}  // namespace
}  // namespace perftest::test
