// Every launch mode, and the manual's commands, under a real Slurm.
#include <filesystem>
#include <regex>

#include "beds/rows.h"
#include "core/text.h"

namespace perftest::test {
namespace {

class SlurmBed : public Bed {
 protected:
  SlurmBed() : Bed("slurm") {}

  void SetUp() override {
    if (!kHaveUcx || !kHaveMpi || !kHavePmix) GTEST_SKIP() << "built without UCX, MPI or PMIx";
    Bed::SetUp();
  }

  static constexpr const char* kBrief = " -n 10 -w 1 --format json";

  // In the scratch folder, which the nodes can see.
  Finished run_there(const std::string& script) const {
    return run(fmt::format("cd {} || exit\n{}", scratch_.path(), script));
  }

  json rows_of(const std::string& command, std::size_t count = 1) const {
    return verified_rows_of(run_there(command + kBrief), count);
  }

  json saved(const std::string& name) const { return json::parse(read_file(scratch_.path(name))); }

  Scratch scratch_;
};

class SlurmBedLong : public SlurmBed {};

TEST_F(SlurmBed, PassesOnTheCommandsInputOutputAndStatus) {
  const Finished finished =
      run("echo in | srun -N 3 sh -c 'echo $(hostname) $(cat)' | sort; exit 7");
  EXPECT_EQ(finished.out, "node0 in\nnode1 in\nnode2 in\n");
  EXPECT_EQ(finished.code, 7);
}

TEST_F(SlurmBed, RanksOnTwoNodesMeasureTheNetwork) {
  scratch_.write("rows",
                 "-t put_lat --transport auto\n-t get_bw\n-t tag_bw --transport mpi\n"
                 "-t put_bw --transport mpi");
  const json rows = rows_of("OMPI_MCA_osc=pt2pt srun -N 2 --mpi=pmix perftest -b rows", 4);
  for (const json& row : rows) EXPECT_EQ(row["hosts"], json({"node0", "node1"}));
  EXPECT_THAT(rows.at(0).value("path", ""), HasSubstr("tcp/eth0"));
}

TEST_F(SlurmBed, AllPairsCoversThreeNodes) {
  rows_of("srun -N 3 --mpi=pmix perftest --all-pairs -t put_lat", 6);
}

TEST_F(SlurmBed, AScriptsTasksMayBeAServerAndItsClient) {
  for (const auto& [plug_in, server] : {std::pair{"none", "-p 13337 -t put_lat"}, {"pmix", ""}}) {
    scratch_.write("task", fmt::format("if [ $SLURM_PROCID = 0 ]; then perftest {}\n"
                                       "else perftest node0 -t put_lat \"$@\"; fi",
                                       server));
    const json rows = rows_of(fmt::format("srun -N 2 --mpi={} sh task", plug_in));
    EXPECT_EQ(rows.at(0)["hosts"], json({"node1", "node0"}));
  }
}

TEST_F(SlurmBed, EachTaskRunsALocalModeOnItsOwnNode) {
  for (const auto& [arguments, launch] : {std::pair{"--pair -t put_lat", "pair"},
                                          {"--ranks 3 -t allgather", "ranks"},
                                          {"-l -t tag_bw", "loopback"},
                                          {"--no-launcher -t saxpy -s 4K", "alone"}}) {
    const Finished finished =
        run_there(fmt::format("srun -N 2 -o %N.json perftest {}{}", arguments, kBrief) +
                  " 2>&1; code=$?; sed -i '/^perftest: warning/d' node?.json; exit $code");
    EXPECT_EQ(finished.code, 0) << finished.out;
    for (const std::string node : {"node0", "node1"}) {
      const json document = saved(node + ".json");
      EXPECT_EQ(document["system"]["launch"], launch);
      EXPECT_EQ(document["results"][0]["status"], "ok");
      EXPECT_THAT(document["results"][0]["hosts"], testing::Each(node));
    }
  }
}

TEST_F(SlurmBed, ASingleTaskSaysThatItMeasuresItself) {
  const Finished finished = run(std::string("srun -n 1 perftest -t tag_bw") + kBrief);
  EXPECT_EQ(verified_rows_of(finished, 1).at(0)["to_itself"], true);
  EXPECT_THAT(finished.err, HasSubstr("add -p 13337"));
}

TEST_F(SlurmBed, ASingleTaskNeedsNoMpi) {
  scratch_.write("rows", "-t saxpy -s 4K\n-t allgather\n-t tag_bw --transport auto");
  rows_of("srun -n 1 --mpi=none perftest -b rows", 3);
}

TEST_F(SlurmBed, AnInteractiveShellRunsOneCommandAfterAnother) {
  // Only task 0 has the terminal, and so the commands.
  scratch_.write("typed", "for run in 1 2; do perftest -t allgather -n 5 --save $run.json; done\n");
  for (const char* tasks : {"-n 1 --mpi=pmix", "-N 2"}) {
    const Finished finished = run_there(fmt::format(
        "rm -f ?.json; script -qc \"srun {} --pty bash --norc -ic '[ ! -t 0 ] || . ./typed'\" "
        "/dev/null </dev/null",
        tasks));
    for (const char* file : {"1.json", "2.json"}) {
      EXPECT_EQ(saved(file)["results"][0]["status"], "ok") << finished.out;
    }
  }
}

TEST_F(SlurmBed, AnSrunThatIsTypedIntoAnInteractiveShellStartsAWholeJob) {
  scratch_.write("typed", "srun --overlap -N 2 --mpi=pmix perftest -t allgather -n 5 --save out\n");
  const Finished finished = run_there(
      "script -qc \"srun -N 2 --pty bash --norc -ic '[ ! -t 0 ] || . ./typed'\" /dev/null "
      "</dev/null");
  EXPECT_EQ(saved("out")["results"][0]["hosts"], json({"node0", "node1"})) << finished.out;
}

TEST_F(SlurmBed, AUsageErrorIsPrintedOnce) {
  const Finished finished = run("srun -N 3 --mpi=pmix perftest -t put_lat -s 8x");
  EXPECT_EQ(finished.code, 2);
  EXPECT_EQ(times_printed(finished.err, "not a size"), 1) << finished.err;
}

TEST_F(SlurmBed, RanksWithNoPlugInAreToldWhichToUse) {
  const Finished finished = run("srun -N 2 --mpi=none perftest -t put_lat --format json");
  EXPECT_THAT(reason_of(results_of(finished, 1).at(0)), HasSubstr("--mpi=pmix"));
}

TEST_F(SlurmBed, RanksMeetOverTheTreeFence) {
  const std::string command = "srun -N 3 --mpi=pmix perftest -t put_lat";
  rows_of("SLURM_PMIX_FENCE=tree " + command);
  for (const char* setting : {"PMIxCollFence=tree", "PMIxDirectConn=false"}) {
    ::setenv("PERFTEST_SLURM_MPI_CONF", setting, 1);
    rows_of(command);
    ::unsetenv("PERFTEST_SLURM_MPI_CONF");
  }
}

TEST_F(SlurmBed, TheManualsCommandsMeasureALink) {
  const std::string output = run_page("docs/link.md", "slurm", scratch_.path());
  EXPECT_THAT(output, HasSubstr("verified"));
  EXPECT_THAT(output, testing::Not(testing::ContainsRegex("failed|skipped")));
  const json document = saved("pair.json");
  EXPECT_EQ(document["system"]["hosts"].size(), 2U);
  EXPECT_EQ(document["results"].at(0)["status"], "ok");
}

// The nodes' figures are those of two shared CPUs, so the tolerance lets any of them pass.
TEST_F(SlurmBed, TheManualsBatchScriptAcceptsTheNodes) {
  run_page("docs/acceptance.md", "files", scratch_.path());
  const Finished finished = run_there(
      "sbatch --wait --nodes=2 -o log accept.sbatch -a cpu --tolerance 99.9%; code=$?; cat log; "
      "exit "
      "$code");
  EXPECT_EQ(finished.code, 0) << finished.out << finished.err;
  EXPECT_THAT(finished.out, HasSubstr("\nPASS: no fault was found in 2 hosts"));
  EXPECT_EQ(saved("accept.json")["acceptance"]["hosts"].at(1)["name"], "node1");
  EXPECT_THAT(read_file(scratch_.path("accept.html")), HasSubstr("<strong>PASS"));
}

TEST_F(SlurmBedLong, TheManualsCommandsRun) {
  for (const std::string& page : pages_with_commands("sh slurm"))
    EXPECT_THAT(run_page(page, "slurm", scratch_.path()), HasSubstr("$ "));
}

TEST_F(SlurmBedLong, OpenShmemRunsAcrossNodes) {
  if (!kHaveShmem) GTEST_SKIP() << "built without OpenSHMEM";
  scratch_.write("rows", "-t put_lat\n-t get_bw\n-t fadd");
  rows_of("srun -N 2 --mpi=pmix perftest --transport shmem -b rows", 3);
}

TEST_F(SlurmBedLong, MultiPairJoinsTheTasksOfTwoNodes) {
  const json rows =
      rows_of("srun -N 2 -n 4 --ntasks-per-node 2 --mpi=pmix perftest --multi-pair -t put_bw");
  EXPECT_THAT(rows.at(0)["hosts"],
              testing::UnorderedElementsAre("node0", "node0", "node1", "node1"));
}

TEST_F(SlurmBedLong, MpirunInsideAnAllocationOutranksSlurmsVariables) {
  const json rows = rows_of(
      "salloc -Q -N 2 --ntasks-per-node 2 mpirun -np 4 --bind-to none --mca mpi_yield_when_idle 1 "
      "perftest -t allgather");
  EXPECT_EQ(rows.at(0)["hosts"], json({"node0", "node0", "node1", "node1"}));
}

TEST_F(SlurmBedLong, ACancelledJobKeepsItsFinishedRows) {
  scratch_.write("rows", "-t put_lat -n 10\n-t put_bw -n 0");
  const Finished finished = run_there(
      "srun -N 2 --mpi=pmix perftest -b rows --save run.json &\n"
      "until grep -qs '\"ok\"' run.json || ! kill -0 $!; do sleep 0.1; done; scancel --me; wait");
  EXPECT_EQ(saved("run.json")["results"][0]["status"], "ok") << finished.err;
}

TEST_F(SlurmBedLong, MpichRunsOverPmi2) {
  if (!beds_have_mpich()) GTEST_SKIP() << "PERFTEST_BED_MPICH=no";
  scratch_.write("rows", "-t tag_lat\n-t put_lat\n-t get_bw\n-t cswap\n-t allgather");
  const json rows = rows_of("srun -N 2 --mpi=pmi2 perftest-mpich --transport mpi -b rows", 5);
  for (const json& row : rows) {
    EXPECT_EQ(row["hosts"], json({"node0", "node1"}));
    EXPECT_THAT(row.at("notes"), testing::Not(testing::Contains("cache_resident")));
  }
  rows_of("srun -N 3 --mpi=pmi2 perftest-mpich --all-pairs -t tag_bw --transport mpi", 6);
  rows_of("srun -N 1 -n 2 --mpi=pmi2 perftest-mpich -t put_lat --transport lsa");
}

TEST_F(SlurmBedLong, MpichWithTheWrongPlugInGivesNoFigures) {
  if (!beds_have_mpich()) GTEST_SKIP() << "PERFTEST_BED_MPICH=no";
  const Finished finished =
      run("srun -N 2 --mpi=none perftest-mpich -t tag_bw --transport mpi --format json");
  EXPECT_THAT(reason_of(results_of(finished, 1).at(0)), HasSubstr("--mpi=pmi2"));
}

}  // namespace
}  // namespace perftest::test
