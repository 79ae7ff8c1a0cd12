// The shipped CUDA module on the double, with GPUs that misbehave. contrib/check runs test/on-gpu
// on this bed too, for each test, level and transport.
#include "beds/rows.h"

namespace perftest::test {
namespace {

class CudaDoubleBed : public Bed {
 protected:
  CudaDoubleBed() : Bed("cuda-double") {}

  // `settings` are the double's variables, and `rows` is a batch file.
  Finished run_rows(const std::string& settings, const std::string& options,
                    const std::string& rows, const std::string& launcher = "") const {
    return run(fmt::format("{} {} perftest -a cuda -n 10 -w 2 --format json -b {} {}", settings,
                           launcher, scratch.write("rows.cfg", rows), options));
  }

  json first_row(const std::string& settings, const std::string& options) const {
    const Finished finished =
        run(fmt::format("{} perftest -a cuda -n 10 -w 2 --format json {}", settings, options));
    return json::parse(finished.out).at("results").at(0);
  }

  static bool has_note(const json& row, const std::string& note) {
    return std::ranges::count(row.value("notes", std::vector<std::string>()), note) > 0;
  }

  static void expect_ended(const json& row, const std::string& status, const std::string& reason) {
    EXPECT_EQ(row.at("status"), status) << row;
    EXPECT_THAT(row.value("reason", ""), HasSubstr(reason));
  }

  static std::string with_fault(const std::string& pattern, const std::string& replacement) {
    return fmt::format("CUDA_DOUBLE_FAULT_PATTERN='{}' CUDA_DOUBLE_FAULT_REPLACEMENT='{}'", pattern,
                       replacement);
  }

  Scratch scratch;
};

TEST_F(CudaDoubleBed, EveryResultSaysThatItIsEmulated) {
  const std::string rows = "-t put_lat\n-t put_bw --transport copy\n-t tag_lat\n-t saxpy -s 4K\n";
  for (const json& each : verified_rows_of(run_rows("", "--pair", rows), 4)) {
    EXPECT_TRUE(has_note(each, "emulated")) << each;
  }
}

TEST_F(CudaDoubleBed, AFaultInAnIntrinsicIsCaught) {
  const std::string copy = "-l -t put_bw -s 4K -L warp";
  ASSERT_EQ(first_row("", copy).at("status"), "ok");
  // The two halves of a vector change places.
  expect_ended(first_row(with_fault(R"((st.global.cg.v2.u64.*)\{(.*),(.*)\})", "$1{$3,$2}"), copy),
               "failed", "wrong data");
  expect_ended(first_row(with_fault("atom(.*).exch", "atom$1.add"), "-l -t swap"), "failed",
               "fetched the wrong value");
  // An atomic loses its system scope.
  expect_ended(first_row(with_fault("(atom|red)(.*).sys", "$1$2"), "-l -t add_mr"), "failed",
               "kernel died");
}

TEST_F(CudaDoubleBed, LateCopiesAreWaitedForAndTimed) {
  const std::string rows = R"(
      -t put_bw --transport copy
      -t get_bw --transport copy -m host,device --bidir
      -t put_bw --transport proxy
      -t put_lat --transport proxy
      -t put_lat -a cpu -m cuda
      -t tag_bw
      )";
  for (const json& each :
       verified_rows_of(run_rows("CUDA_DOUBLE_COPY_DELAY_US=2000", "--pair -s 70001", rows), 6)) {
    EXPECT_GE(each.at("seconds").get<double>(), 10 * 2e-3) << each;
  }
}

TEST_F(CudaDoubleBed, WithoutPeerAccessAutoTakesTheProxyAndTheOthersSayWhyNot) {
  const std::string none = "CUDA_DOUBLE_PEER_ACCESS=0";
  const json chosen = first_row(none, "--pair -t put_bw -s 4K");
  EXPECT_EQ(chosen.at("status"), "ok") << chosen;
  EXPECT_EQ(chosen.at("transport"), "proxy");
  for (const std::string transport : {"lsa", "copy"}) {
    expect_ended(first_row(none, "--pair -t put_bw --transport " + transport), "skipped",
                 "no peer access");
  }
  EXPECT_EQ(first_row(none, "--pair -t put_bw --transport copy -m host,device").at("status"), "ok");
  expect_ended(first_row("CUDA_DOUBLE_PEER_ATOMICS=0", "--pair -t fadd"), "skipped",
               "carries no atomics");
}

TEST_F(CudaDoubleBed, UcxsDeviceApiCopiesWithManyLanesAndAddsOnlyWhereItCan) {
  const std::string line = "--pair -t put_bw -s 8K --transport ucp";
  EXPECT_EQ(first_row("", line).at("blocks"), 2);
  EXPECT_EQ(first_row("UCX_TLS=^cuda_ipc", line).at("threads"), 1);
  expect_ended(first_row("CUDA_DOUBLE_PEER_ATOMICS=0", "--pair -t add_lat --transport ucp"),
               "skipped", "carries no atomics");
}

TEST_F(CudaDoubleBed, SlowCopiesAreNoStall) {
  const json row = first_row("CUDA_DOUBLE_COPY_DELAY_US=200000",
                             "-l -t put_bw --transport copy -n 20 --timeout 3");
  EXPECT_EQ(row.at("status"), "ok") << row;
}

TEST_F(CudaDoubleBed, OneGpuServesBothSides) {
  const std::string rows = "-t put_lat\n-t put_bw -s 256K\n-t get_bw --transport copy\n-t fadd\n";
  const json results =
      verified_rows_of(run_rows("CUDA_DOUBLE_GPUS=1 CUDA_DOUBLE_MULTIPROCESSORS=4", "-l", rows), 4);
  EXPECT_EQ(results.at(1).at("blocks"), 4);  // half of the GPU's room
  EXPECT_TRUE(has_note(results.at(2), "cache_resident"));
}

TEST_F(CudaDoubleBed, KernelsThatRunOneAtATimeFailARowInOneProcessAndWorkInTwo) {
  const std::string settings = "CUDA_DOUBLE_ONE_KERNEL=1";
  expect_ended(first_row(settings, "-l -t put_lat --timeout 1"), "failed", "nothing has moved");
  EXPECT_EQ(first_row(settings, "--pair -t put_lat").at("status"), "ok");
}

TEST_F(CudaDoubleBed, LaunchesThatBlockGiveNoFigureOfTheCopyEngines) {
  expect_ended(
      first_row("CUDA_DOUBLE_LAUNCH_BLOCKS=1", "-l -t put_bw --transport copy --timeout 2"),
      "failed", "CUDA_LAUNCH_BLOCKING");
}

TEST_F(CudaDoubleBed, ACoarseTimerIsMeasuredAndNoted) {
  const json coarse = first_row("CUDA_DOUBLE_TIMER_STEP_NS=1000000", "-l -t get_lat -n 1");
  EXPECT_TRUE(has_note(coarse, "coarse_timer")) << coarse;
  EXPECT_GE(coarse.at("latency_us").at("mean").get<double>(), 1000);
  EXPECT_FALSE(has_note(first_row("", "-l -t get_lat -n 100000"), "coarse_timer"));
}

TEST_F(CudaDoubleBed, AClockThatChangesIsNotedAndLeavesTheMeanTrue) {
  const json changed = results_of(run("CUDA_DOUBLE_CLOCK_CHANGES=1 perftest -l -a cuda -t get_lat "
                                      "--duration 1s --format json"))
                           .at(0);
  EXPECT_TRUE(has_note(changed, "clock_changed")) << changed;
  EXPECT_NEAR(changed.at("latency_us").at("mean").get<double>() *
                  changed.at("iterations").get<double>() / 1e6,
              changed.at("seconds").get<double>(), 1e-3);
}

TEST_F(CudaDoubleBed, TheGpuNodeSuiteGivesAMatrixForEachRow) {
  // The suite's own size would take the interpreter hours.
  const Finished finished =
      run("sed 's/256M/8K/; s/f32x4/f32x4 -s 8K/' " PERFTEST_SOURCE_DIR
          "/contrib/suites/gpu-node.cfg | "
          "CUDA_DOUBLE_GPUS=3 perftest --ranks 3 -a cuda -b /dev/stdin -n 3 -w 1 --format json");
  for (const json& each : verified_rows_of(finished, 10 * 6 + 2)) {
    if (each.at("name") == "engine-write") {
      EXPECT_EQ(each.at("gpus"), each.at("ranks"));
    }
  }
}

TEST_F(CudaDoubleBed, MpiMovesGpuMemoryWhereItSaysThatItCan) {
  const std::string rows = R"(
      -t tag_lat
      -t tag_bw -m host,device
      -t put_lat
      -t put_multi_bw -s 8,70001
      -t get_bw
      -t allgather
      )";
  const std::string options = "--transport mpi -s 70001";
  for (const json& each : verified_rows_of(run_rows("", options, rows, "mpirun -np 2"), 6)) {
    EXPECT_THAT(each.at("memory").get<std::string>(), HasSubstr("cuda"));
  }
  const std::string mixed = "-t get_bw -m device,host\n-t put_lat -m host,device\n";
  verified_rows_of(run_rows("", options, mixed, "mpirun -np 2 --mca osc ucx"), 2);
  const Finished refused = run_rows("", options, mixed + "-t tag_bw\n", "mpirun -np 2");
  expect_ended(results_of(refused).at(0), "skipped", "--mca osc ucx");

  const Finished off = run_rows("OMPI_MCA_opal_cuda_support=false", options,
                                "-t tag_bw\n-t tag_bw -m host\n", "mpirun -np 2");
  const json results = results_of(off);
  expect_ended(results.at(0), "skipped", "does not say that it can move cuda memory");
  EXPECT_EQ(results.at(1).at("status"), "ok");
}

TEST_F(CudaDoubleBed, TheNodeSuitePutsItsMessagesInGpuMemoryOnlyIfAsked) {
  const auto rows = [&](const std::string& options) {
    return results_of(run("grep -v -- --type " PERFTEST_SOURCE_DIR "/contrib/suites/node.cfg >" +
                          scratch.write("node.cfg", "") +
                          "; mpirun -np 2 perftest -n 2 -w 1 --format json -b " +
                          scratch.path("node.cfg") + " " + options));
  };
  for (const auto& [options, memory] :
       {std::pair{"-a cuda", "host"}, {"-a cuda -m cuda", "cuda"}}) {
    for (const json& each : rows(options)) {
      EXPECT_EQ(each.at("status"), "ok") << each;
      EXPECT_EQ(each.at("transport"), "mpi");
      EXPECT_EQ(each.at("memory"), memory);
    }
  }
}

// A folder with the layout of contrib/bundle's, whose GPU tests hang.
TEST_F(CudaDoubleBed, AHungStageOfTheStagedRunCostsNoOther) {
  const std::string script = R"sh(
      cd "$FOLDER" && mkdir bin && cp "$SOURCE"/contrib/bench/{gpu-floors,pairs.sh} bin/
      cp "$SOURCE/contrib/gpu-tests" run
      ln -s "$(command -v perftest)" perftest && ln -s "$(command -v gpu-floor)" bin/
      printf '#!/bin/sh\n[ "$1" = --gtest_list_tests ] || exec sleep 1000\necho Suite.; echo "  Hangs"' >bin/on-gpu
      chmod +x bin/on-gpu
      GPU_STAGE_SECONDS=30 ./run >/dev/null; echo "status $?"; cat perftest-gpu-report.txt)sh";
  const Finished finished =
      run(fmt::format("FOLDER={} SOURCE={};{}", scratch.path(""), PERFTEST_SOURCE_DIR, script));
  EXPECT_THAT(finished.out, testing::StartsWith("status 1"));
  EXPECT_THAT(finished.out, testing::ContainsRegex("smoke test +[0-9]+ s  ok"));
  EXPECT_THAT(finished.out,
              testing::ContainsRegex("GPU tests +[0-9]+ s  FAILED: ended at its time limit"));
  EXPECT_THAT(finished.out, testing::ContainsRegex("benchmarks +[0-9]+ s  ok"));
  EXPECT_EQ(times_printed(finished.out, "so has no figure"), 5) << finished.out;
}

TEST_F(CudaDoubleBed, TheManualsCommandsRun) {
  for (const std::string& page : pages_with_commands("sh gpu"))
    EXPECT_THAT(run_page(page, "gpu", scratch.path(), "CUDA_DOUBLE_GPUS=4"), HasSubstr("emulated"));
}

}  // namespace
}  // namespace perftest::test
