// --vary, the scope of an interval and the note `disturbed`, with the real executable.
#include <algorithm>

#include "end_to_end/common.h"

namespace perftest::test {
namespace {

bool has_note(const json& row, const std::string& note) {
  return std::ranges::count(row.at("notes").get<std::vector<std::string>>(), note) > 0;
}

TEST(Sweep, EachSizeHasOneBestValueInTheTableTheFileAndThePage) {
  const Scratch scratch;
  const Finished run =
      perftest(fmt::format("--pair -t put_bw --transport lsa --sizes 8,64 --vary O=1:4 -n 200 -w 2 "
                           "--save {} --report {}",
                           scratch.path("run.json"), scratch.path("page.html")));
  ASSERT_EQ(run.code, 0) << run.err;
  EXPECT_EQ(schema_faults(read_file(scratch.path("run.json"))), "");
  const json rows = json::parse(read_file(scratch.path("run.json"))).at("results");
  ASSERT_EQ(rows.size(), 6U);
  for (const auto& first : {rows.begin(), rows.begin() + 3}) {
    const auto best = std::max_element(first, first + 3, [](const json& one, const json& other) {
      return one.at("bandwidth_bytes_per_s") < other.at("bandwidth_bytes_per_s");
    });
    for (auto row = first; row != first + 3; ++row) {
      EXPECT_EQ(has_note(*row, "best"), row == best) << *row;
      EXPECT_EQ(row->at("varied").at("outstanding"), row->at("outstanding").dump());
    }
  }
  EXPECT_THAT(run.out, testing::ContainsRegex("outstanding=[124] [^\n]*(\n  notes:[^\n]*)? best"));
  EXPECT_THAT(read_file(scratch.path("page.html")),
              testing::ContainsRegex("outstanding=[124] \\(best\\)"));
}

void expect_path_follows_variable(const std::string& command) {
  const json rows = results_of(command + " -t tag_lat -n 20 -w 1 --vary 'UCX_TLS=posix,self;tcp'");
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_THAT(rows[0].at("path"), testing::Not(HasSubstr("tcp")));
  EXPECT_THAT(rows[1].at("path"), HasSubstr("tcp/lo"));
  EXPECT_EQ(rows[1].at("options").at("UCX_TLS"), "tcp");
}

TEST(Sweep, AVariableReachesTheWorkersOfBothSidesInEveryLaunchMode) {
  if (!kHaveUcx) GTEST_SKIP() << "built without UCX";
  expect_path_follows_variable("env UCX_TLS=sysv \"$PERFTEST\" --pair");
  const Server server;
  expect_path_follows_variable(server.client(""));
  if (kHaveMpi) expect_path_follows_variable(mpirun(2, ""));
}

TEST(Sweep, ARowThatNeedsMpiCannotVaryAVariable) {
  if (!kHaveUcx || !kHaveMpi) GTEST_SKIP() << "built without UCX or MPI";
  const json rows = results_of(mpirun(2, "-t allreduce -n 20 --vary UCX_TLS=sm,tcp"), 1);
  EXPECT_THAT(reason_of(rows.at(1)), HasSubstr("starts only once in a job"));
}

TEST(Sweep, AServerRefusesAVariableThatNamesAFile) {
  if (!kHaveUcx) GTEST_SKIP() << "built without UCX";
  const Scratch scratch;
  const Server server;
  const json rows = results_of(
      server.client("-t tag_lat -n 20 -w 1 --vary UCX_LOG_FILE=" + scratch.path("log")), 1);
  EXPECT_THAT(reason_of(rows.at(0)),
              HasSubstr("a server does not take UCX_LOG_FILE from a client"));
}

TEST(IntervalScope, OnlyRoundsInFreshProcessesCoverMoreThanOneRun) {
  const std::string row = " -t put_lat -n 2000 -w 2 --transport ";
  const auto scope_of = [](const std::string& command) {
    return results_of(command).at(0).at("interval").at("scope");
  };
  EXPECT_EQ(scope_of("\"$PERFTEST\" --pair" + row + "lsa"), "run");
  EXPECT_EQ(scope_of("\"$PERFTEST\" --pair --repeat 2" + row + "lsa"), "processes");
  if (kHaveMpi) {
    EXPECT_EQ(scope_of(mpirun(2, "--repeat 2 -t tag_lat -n 200 -w 2 --transport mpi")), "run");
  }
}

TEST(Disturbed, ABusyLoopOnARowsCpuIsNoted) {
  const std::string row = "-t fma_chains -T 1 --duration 200ms";
  const std::string cpu = results_of("\"$PERFTEST\" " + row).at(0).at("cpus").at(0).at(0).dump();
  Process loop("taskset -c " + cpu + " sh -c 'echo started; while :; do :; done'");
  loop.await_out("started");
  const Scratch scratch;
  const Finished run =
      perftest(fmt::format("{} -c {} --save {}", row, cpu, scratch.path("run.json")));
  EXPECT_THAT(run.out, testing::ContainsRegex(
                           "in fma_chains, f32: rank 0 on .* lost [0-9]+% of the time to"));
  const json result = json::parse(read_file(scratch.path("run.json"))).at("results").at(0);
  EXPECT_TRUE(has_note(result, "disturbed"));
  EXPECT_GT(result.at("disturbance").at("involuntary_switches"), 0);
}

}  // namespace
}  // namespace perftest::test
