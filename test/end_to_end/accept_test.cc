// What --accept does whatever the figures are. test/beds/accept_test.cc has the planted faults.
#include <csignal>

#include "end_to_end/common.h"

namespace perftest::test {
namespace {

// The two ranks of this host count as two hosts, since each names other devices. No figure is too
// low.
std::string accept_on_loopback(const std::string& arguments) {
  return fmt::format(
      "mpirun -np 1 env UCX_NET_DEVICES=lo \"$PERFTEST\" --accept -a cpu --tolerance 99.9% {} : "
      "-np 1 env UCX_NET_DEVICES=lo,lo \"$PERFTEST\"",
      arguments);
}

TEST(AcceptCommand, RefusesWhatDoesNotGoWithIt) {
  for (const auto& [arguments, cause] :
       {std::pair{"--accept -t put_bw", "-t put_bw does not go with --accept"},
        {"--accept --min-bw 1GB/s", "nominal rate to --expect"},
        {"--accept --expect 400", "--expect 400: "},
        {"--accept --expect 0Gb/s", "--expect 0Gb/s: "},
        {"--accept -a cuda", "finds the GPUs by itself"},
        {"--accept run.json", "use --show run.json"},
        {"--accept --format ucx", "come as table, csv, json"},
        {"--accept --show run.json", "--accept does not go with --show"},
        {"--pair -t put_bw --expect 1Gb/s", "--expect is for --accept"}}) {
    const Finished finished = perftest(arguments);
    EXPECT_EQ(finished.code, 2) << arguments;
    EXPECT_THAT(finished.err, HasSubstr(cause));
  }
}

TEST(AcceptCommand, AnotherTransportDrawsNoWarningAboutTheSuite) {
  const Finished finished = perftest("--accept --transport mpi --dry-run");
  EXPECT_THAT(finished.out, testing::ContainsRegex("bandwidth +tag_bw +mpi"));
  EXPECT_EQ(finished.err, "");
}

TEST(AcceptCommand, OneHostIsUndecidedAndJsonKeepsTheConclusionOffStandardOutput) {
  const Finished finished = perftest("--accept --format json");
  EXPECT_EQ(results_of(finished, 4).at(0)["stage"], "nodes");
  EXPECT_THAT(finished.err, HasSubstr("start a rank on each host"));
  EXPECT_THAT(finished.err, HasSubstr("\nUNDECIDED: "));
}

TEST(AcceptCommand, ASavedFileIsJudgedAnewFromItsResults) {
  if (!kHaveUcx || !kHaveMpi) GTEST_SKIP() << "built without UCX or MPI";
  const Scratch scratch;
  const Finished run = Process(accept_on_loopback("--save " + scratch.path("run.json"))).finish();
  ASSERT_EQ(run.code, 0) << run.out << run.err;
  EXPECT_THAT(run.err, testing::ContainsRegex("stage 1 of 5.*stage 5 of 5: confirmation, about"));
  EXPECT_THAT(run.out, HasSubstr("allreduce"));
  EXPECT_EQ(perftest("--show " + scratch.path("run.json")).out, run.out);

  json document = json::parse(read_file(scratch.path("run.json")));
  document["results"][1]["bandwidth_bytes_per_s"] = 1;
  const std::string planted = scratch.write("planted.json", document.dump());
  EXPECT_THAT(perftest("--show " + planted).out, HasSubstr("possibly slow memory"));
  EXPECT_EQ(json::parse(perftest("--format json --show " + planted).out)["acceptance"]["result"],
            "undecided");
  EXPECT_EQ(perftest(fmt::format("--report {} {}", scratch.path("page.html"), planted)).code, 0);
  EXPECT_THAT(read_file(scratch.path("page.html")), HasSubstr("<strong>UNDECIDED"));
}

TEST(AcceptCommand, ARunThatIsKilledLeavesAFileThatIsUndecided) {
  const Scratch scratch;
  Process process("\"$PERFTEST\" --accept --save " + scratch.path("run.json"));
  process.await_err("stage 2 of 5");
  ::kill(process.pid(), SIGKILL);
  process.finish();
  EXPECT_EQ(schema_faults(read_file(scratch.path("run.json"))), "");
  EXPECT_THAT(perftest("--show " + scratch.path("run.json")).out,
              HasSubstr("did not reach its end"));
}

}  // namespace
}  // namespace perftest::test
