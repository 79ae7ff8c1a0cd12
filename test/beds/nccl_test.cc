// Transport nccl on the cuda-double bed, whose stand-in for NCCL enforces that library's rules.
// contrib/check runs test/on-gpu there too, for each collective, command and level.
#include "beds/rows.h"

namespace perftest::test {
namespace {

class NcclOnCudaDoubleBed : public Bed {
 protected:
  NcclOnCudaDoubleBed() : Bed("cuda-double") {}

  // `settings` are environment variables, and `rows` is a batch file.
  json run_rows(const std::string& settings, const std::string& options, const std::string& rows,
                const std::string& launcher = "") const {
    const Finished finished = run(fmt::format(
        "CUDA_DOUBLE_NCCL_LOG={} {} {} perftest -a cuda -n 10 -w 2 --format json "
        "-b {} {}",
        scratch_.write("log", ""), settings, launcher, scratch_.write("rows", rows), options));
    EXPECT_THAT(log(), testing::Not(HasSubstr("misuse")));
    EXPECT_EQ(schema_faults(finished.out), "");
    return json::parse(finished.out).at("results");
  }

  std::string log() const { return read_file(scratch_.path("log")); }

  static void expect_ok(const json& row, const std::string& transport, const std::string& path) {
    ASSERT_EQ(row["status"], "ok") << row;
    EXPECT_EQ(row["transport"], transport);
    EXPECT_THAT(row["path"].get<std::string>(), HasSubstr(path));
  }

 private:
  Scratch scratch_;
};

TEST_F(NcclOnCudaDoubleBed, OneCommunicatorServesAllSizesAndCollectives) {
  const json rows = run_rows("CUDA_DOUBLE_GPUS=3", "--ranks 3",
                             "-t allreduce --sizes 4:4K:32\n-t sendrecv --in-place\n-t put_lat\n"
                             "-t alltoall --graph\n-t reduce_scatter --in-place --op min");
  ASSERT_EQ(rows.size(), 7U);
  expect_ok(rows[2], "nccl", "ncclAllReduce, NCCL 2.32");
  EXPECT_THAT(reason_of(rows[3]), HasSubstr("nccl: it has no sendrecv in place"));
  expect_ok(rows[5], "nccl", "ncclSend");
  expect_ok(rows[6], "nccl", "ncclReduceScatter");
  EXPECT_EQ(times_printed(log(), "init"), 3);
  EXPECT_EQ(times_printed(log(), "abort"), 3);
}

TEST_F(NcclOnCudaDoubleBed, NcclTestsFlagsStartAProcessForEachGpu) {
  const Finished finished =
      run("CUDA_DOUBLE_GPUS=2 perftest --as alltoall_perf -b 1K -e 1K -g 2 -n 2 -w 1");
  EXPECT_EQ(finished.code, 0) << finished.err;
  EXPECT_THAT(finished.out, testing::ContainsRegex("Rank  1 Group  0 on .* device  1 "));
  EXPECT_THAT(finished.out,
              testing::ContainsRegex(
                  "1024 +128 +float +none +-1 .* 0 .* N/A\n# Out of bounds values : 0 OK"));
}

TEST_F(NcclOnCudaDoubleBed, AnAsynchronousErrorOrAHangFailsItsRowAndTheNextGetsANewCommunicator) {
  const std::string rows = "-t allreduce --graph --pipelined\n-t allgather -n 1 -w 0";
  for (const auto& [setting, reason] :
       {std::pair{"FAIL",
                  "NCCL cannot finish a collective: remote process exited or there was a "
                  "network error (rank 1 on"},
        {"HANG", "nothing has moved for 2"}}) {
    const json results =
        run_rows(fmt::format("CUDA_DOUBLE_NCCL_{}_AT=15", setting), "--pair --timeout 2", rows);
    EXPECT_THAT(reason_of(results.at(0)), HasSubstr(reason));
    EXPECT_THAT(reason_of(results.at(0)), testing::Not(HasSubstr("the worker of")));
    expect_ok(results.at(1), "nccl", "ncclAllGather");
    EXPECT_EQ(times_printed(log(), "init"), 4);
  }
}

TEST_F(NcclOnCudaDoubleBed, AutoTakesMpiWhereNcclCannotRunTheRow) {
  const json rows = run_rows(
      "", "-s 70000",
      "-t allreduce\n-t allreduce -a cuda:0\n-t allreduce -m host\n-t alltoall --in-place\n"
      "-t allreduce -a cuda:0 --transport nccl",
      "mpirun -np 2");
  expect_ok(rows.at(0), "nccl", "ncclAllReduce");
  expect_ok(rows.at(1), "mpi", "MPI_Allreduce");
  EXPECT_EQ(rows.at(1)["memory"], "cuda");
  expect_ok(rows.at(2), "mpi", "MPI_Allreduce");
  expect_ok(rows.at(3), "mpi", "MPI_Alltoall");
  EXPECT_THAT(reason_of(rows.at(4)), HasSubstr("it needs a GPU for each rank"));
}

TEST_F(NcclOnCudaDoubleBed, KernelsTakeLsaWhereNcclMapsThePeerAndElseGin) {
  const std::string rows = "-t put_bw --sizes 64,8K\n-t get_lat --disable-p2p\n";
  const json near = run_rows("", "--pair --transport nccl", rows);
  expect_ok(near.at(1), "nccl", "LSA");
  EXPECT_EQ(near.at(1)["blocks"], 2);
  expect_ok(near.at(2), "nccl", "GIN through NCCL's host thread");
  EXPECT_EQ(times_printed(log(), "init"), 2);

  const json far = run_rows("CUDA_DOUBLE_PEER_ACCESS=0", "--pair --transport nccl", rows);
  expect_ok(far.at(1), "nccl", "GIN");
  EXPECT_EQ(far.at(1)["threads"], 1);
}

TEST_F(NcclOnCudaDoubleBed, IbgdaGetsThroughGdakiAndAutoFallsBackToTheProxy) {
  const std::string rows = "-t get_bw --transport auto\n-t get_lat --transport ibgda\n";
  const std::string options = "--pair --disable-p2p -L block -T 64:2 --split -s 1000";
  for (const json& row : run_rows("CUDA_DOUBLE_NCCL_GIN=gdaki", options, rows)) {
    expect_ok(row, "ibgda", "GIN GDAKI");
  }
  const json without = run_rows("", options, rows);
  expect_ok(without.at(0), "proxy", "");
  EXPECT_THAT(reason_of(without.at(1)), HasSubstr("NCCL finds no card for GDAKI"));
}

TEST_F(NcclOnCudaDoubleBed, WhatTheDeviceApiCannotRunIsRefusedByName) {
  const std::string options = "--pair --transport nccl -t put_bw";
  const json rows = run_rows("CUDA_DOUBLE_NCCL_GIN=none", options, "--disable-p2p\n-l\n-t fadd");
  EXPECT_THAT(reason_of(rows.at(0)), HasSubstr("no network for GIN"));
  EXPECT_THAT(reason_of(rows.at(1)), HasSubstr("a process for each rank"));
  EXPECT_THAT(reason_of(rows.at(2)), HasSubstr("it has no fadd"));

  const json older = run_rows("CUDA_DOUBLE_NCCL_VERSION=22703", options, "-s 8\n-t allreduce");
  EXPECT_THAT(reason_of(older.at(0)), HasSubstr("built for NCCL 2.32, and this is NCCL 2.27.3"));
  expect_ok(older.at(1), "nccl", "NCCL 2.27.3");
}

// The program has the name of each function that it looks up as a string.
TEST_F(NcclOnCudaDoubleBed, TheRealLibraryHasAllThatIsCalled) {
  const Finished finished = run(R"sh(
      library=$(dirname "$(command -v perftest)")/../nccl/lib/libnccl.so.2
      exported=$(nm -D --defined-only "$library")
      for name in $(strings -d "$(command -v perftest)" | grep -xE 'nccl[A-Z][A-Za-z]+'); do
        if grep -qw "$name" <<<"$exported"; then echo "has $name"; else echo "lacks $name"; fi
      done)sh");
  EXPECT_THAT(finished.out, HasSubstr("has ncclAllReduce"));
  EXPECT_THAT(finished.out, HasSubstr("has ncclDevCommCreate"));
  EXPECT_THAT(finished.out, testing::Not(HasSubstr("lacks")));
}

}  // namespace
}  // namespace perftest::test
