// The program on emulated Arm processors. An emulator shows that the code is right. It shows
// neither speed nor weak ordering, since it keeps the order of the processor that it runs on.
#include <algorithm>
#include <chrono>

#include "beds/bed.h"

namespace perftest::test {
namespace {

class ArmBed : public Bed {
 protected:
  static constexpr const char* kNeon = "QEMU_CPU=neoverse-n1";
  static constexpr const char* kSve512 = "QEMU_CPU=a64fx";
  static constexpr const char* kLargePages = "QEMU_CPU=neoverse-n1 QEMU_PAGESIZE=65536";

  ArmBed() : Bed("arm") {}

  // `emulation` sets qemu's variables, and `rows` is a batch file.
  json results(const std::string& emulation, const std::string& rows,
               const std::string& options = "-n 50 -w 5") const {
    return results_of(
        run(fmt::format("{} UCX_NET_DEVICES=lo perftest --pair -b {} {} --format json", emulation,
                        scratch_.write("rows.cfg", rows), options)));
  }

  static void expect_verified(const json& rows, std::size_t count) {
    EXPECT_EQ(rows.size(), count);
    for (const json& row : rows) {
      EXPECT_EQ(row.at("status"), "ok") << row;
      EXPECT_THAT(row.value("verified", ""), testing::AnyOf("last", "all")) << row;
    }
  }

  void expect_each_kind_of_test(const std::string& emulation) const {
    const std::string rows = R"(
        -t put_lat --transport lsa
        -t put_bw --transport lsa -s 70001 --verify all
        -t put_flush_lat --transport lsa
        -t get_bw --transport lsa -s 4K -T 2
        -t put_multi_bw --transport lsa -s 8,100
        -t cswap --transport lsa -T 2
        -t add_lat --transport lsa
        -t put_bw --transport proxy -s 4K
        -t put_lat --transport ucp -s 64K --fence
        -t tag_bw --transport ucp -s 64K --disable-p2p
        -t am_lat --transport ucp
        -t put_bw -x posix -d memory
        -t allgather -s 1000
        -t saxpy -s 64K
        -t fma_chains -s 4K
        )";
    expect_verified(results(emulation, rows), 15);
  }

  // The copies have ragged ends, and sizes on both sides of one vector and of four. The chains make
  // an odd number of sets, and on wide vectors a part of one.
  void expect_vector_loops(const std::string& emulation, const std::string& instructions) const {
    const json rows = results(emulation, R"(
        -t saxpy --type f32 -s 4100 -T 1
        -t saxpy --type f64 -s 40008 -T 2
        -t fma_chains --type f32 -s 2688 -T 1
        -t fma_chains --type f64 -s 12544 -T 2
        -t put_bw --transport lsa --verify all -w 0 --sizes 15,17,63,65,255,257,1025,5001
        )");
    expect_verified(rows, 12);
    for (const json& row : rows) {
      const bool copies = row.at("test") == "put_bw";
      EXPECT_EQ(row.at("path"),
                copies ? "shared memory, " + instructions + " stores" : instructions);
    }
  }

  // The trial before warm-up runs every copy routine, and --verify all checks its messages too.
  void expect_non_temporal_copy(const std::string& emulation) const {
    expect_verified(results(emulation, "-t put_bw --transport lsa -s 5001 --verify all\n"), 1);
  }

 private:
  Scratch scratch_;
};

class ArmBedLong : public ArmBed {};

TEST_F(ArmBed, EachKindOfTestVerifiesWithPagesOf64KiB) { expect_each_kind_of_test(kLargePages); }

TEST_F(ArmBed, TheVectorLoopsAreRightOnNeon) {
  expect_vector_loops(kNeon, "NEON");
  expect_non_temporal_copy(kNeon);
}

TEST_F(ArmBed, TheVectorLoopsAreRightOnSve) { expect_vector_loops(kSve512, "SVE"); }

// A row ends when the counter says that its duration is over, so a tick that is taken for longer
// than it is would end the row early by this machine's clock.
TEST_F(ArmBed, TheCounterDoesNotRunAheadOfWallTime) {
  const auto start = std::chrono::steady_clock::now();
  const json row = results(kNeon, "-t put_bw --transport lsa\n", "--duration 5s").at(0);
  const std::chrono::duration<double> outside = std::chrono::steady_clock::now() - start;
  EXPECT_GE(row.at("seconds").get<double>(), 5);
  EXPECT_LE(row.at("seconds").get<double>(), outside.count());
}

// The emulated counter moves once in a microsecond, which is longer than these iterations may be.
TEST_F(ArmBed, ACoarseCounterGivesNoSampleOfZeroAndLosesNoTime) {
  const json rows =
      results(kNeon, "-t put_lat --transport lsa\n-t get_lat --transport lsa\n", "-n 20000");
  expect_verified(rows, 2);
  for (const json& row : rows) {
    const json& latency = row.at("latency_us");
    EXPECT_GT(latency.at("p50").get<double>(), 0) << row;
    const double total_us = latency.at("mean").get<double>() * row.at("messages").get<double>();
    EXPECT_NEAR(total_us / 1e6 / row.at("seconds").get<double>(), 1, 0.02) << row;
  }
}

TEST_F(ArmBed, TheCommandsOutputAndStatusPassThrough) {
  const Finished finished = run("echo only this; perftest --no-such-flag");
  EXPECT_EQ(finished.out, "only this\n");
  EXPECT_EQ(finished.code, 2);
}

TEST_F(ArmBedLong, EachKindOfTestVerifiesOnNeonAndOnSve) {
  expect_each_kind_of_test(kNeon);
  expect_each_kind_of_test(kSve512);
}

TEST_F(ArmBedLong, TheVectorLoopsAreRightAtEachLengthOfSve) {
  for (const auto& [bytes, instructions] :
       {std::pair{16, "SVE2_128"}, {32, "SVE_256"}, {64, "SVE2"}, {128, "SVE2"}, {256, "SVE2"}}) {
    const std::string emulation = fmt::format("QEMU_CPU=max,sve-default-vector-length={}", bytes);
    SCOPED_TRACE(emulation);
    expect_vector_loops(emulation, instructions);
    expect_non_temporal_copy(emulation);
  }
}

TEST_F(ArmBedLong, TheQuickSuiteVerifiesWithPagesOf64KiB) {
  expect_verified(results_of(run(fmt::format(
                      "{} UCX_NET_DEVICES=lo perftest --pair --suite quick -n 3 -w 1 --format json",
                      kLargePages))),
                  34);
}

// The layout of the buffers must not depend on the processor or the page size.
TEST_F(ArmBedLong, AnArmClientAndThisMachinesServerAgree) {
  if (!kHaveUcx) GTEST_SKIP() << "built without UCX";
  const Server server;
  expect_verified(
      results_of(run(fmt::format(
          "{} UCX_NET_DEVICES=lo perftest 127.0.0.1 -p {} -t put_bw --transport ucp --disable-p2p "
          "-T 2 --sizes 8,5001 --verify all -n 50 -w 5 --format json",
          kLargePages, server.port))),
      2);
}

}  // namespace
}  // namespace perftest::test
