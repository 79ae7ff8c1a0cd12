// RDMA verbs, on Soft-RoCE in an emulated guest. That shows that the code is right, and not its
// speed.
#include <fmt/ranges.h>

#include <algorithm>

#include "beds/rows.h"

namespace perftest::test {
namespace {

using testing::Contains;
using testing::Not;

class RdmaBed : public Bed {
 protected:
  RdmaBed() : Bed("rdma") {}

  void SetUp() override {
    if (!kHaveUcx) GTEST_SKIP() << "built without UCX";
    Bed::SetUp();
  }

  static constexpr const char* kUcp = "perftest --pair";
  static constexpr const char* kUct = "perftest --pair -x rc_verbs -d rxe0:1";
  static constexpr const char* kProxy = "perftest --pair --transport proxy";
  static constexpr const char* kMpi = "mpirun -np 2 perftest --transport mpi";
  // Verbs have no atomic swap.
  static constexpr Commands kUctCommands = (kOneSided | kSetOf<Command::am>)&~kSetOf<Command::swap>;

  // Runs the command with a row for each line of `batch`. Each must verify, and go over the port.
  json rows_of(const std::string& command, const std::vector<std::string>& batch) const {
    const std::string file = scratch_.write("rows", fmt::format("{}", fmt::join(batch, "\n")));
    json rows = verified_rows_of(
        run(fmt::format("{} -b {} -n 5 -w 1 --format json", command, file)), batch.size());
    for (const json& row : rows) {
      EXPECT_THAT(row.value("path", ""), HasSubstr("rxe0:1")) << row;
      EXPECT_THAT(row.at("notes"), Not(Contains("cache_resident"))) << row;
    }
    return rows;
  }

  // Of the two sizes, the first fits into a packet, and the second takes several.
  static std::vector<std::string> longer_messages(Commands commands) {
    std::vector<std::string> lines;
    for (const std::string& line : every_test(commands & ~kAtomics)) {
      lines.push_back(line + " -s 3001 --verify all");
      lines.push_back(line + " -s 100003");
    }
    return lines;
  }

  // A client on one end of the link, and its server on the other. `event` is run once a megabyte
  // has crossed the link, with the server's process id in $server.
  Finished across_link(const std::string& before, const std::string& arguments,
                       const std::string& event = "true") const {
    return run(fmt::format(R"({}
        UCX_NET_DEVICES=rxe_b:1 perftest >&2 &
        server=$!
        UCX_NET_DEVICES=rxe_a:1 perftest 127.0.0.1 {} --format json &
        client=$!
        counters=/sys/class/net/link_a/statistics
        while kill -0 $client && (($(<$counters/tx_bytes) + $(<$counters/rx_bytes) < 1000000)); do
          sleep 0.2
        done
        {}
        wait $client
        code=$?
        echo link_a sent $(<$counters/tx_bytes) >&2
        exit $code)",
                           before, arguments, event));
  }

  void expect_a_killed_server_to_fail_the_row(const std::string& arguments) const {
    const Finished finished =
        across_link("", arguments + " -s 16K -n 0 --timeout 1h", "kill -KILL $server");
    const json row = results_of(finished, 1).at(0);
    EXPECT_THAT(reason_of(row), HasSubstr("lost the peer, rank 1"));
    EXPECT_FALSE(row.contains("seconds"));
  }

  // The control channel stays up, so the rank must notice by the data path alone.
  void expect_a_cut_link_to_fail_the_row(const std::string& arguments) const {
    const Finished finished =
        across_link("", arguments + " -s 16K -n 0 --timeout 15s", "rdma-link cut");
    const json row = results_of(finished, 1).at(0);
    EXPECT_EQ(row["status"], "failed");
    EXPECT_THAT(reason_of(row), testing::ContainsRegex("in (warm-up|the timed run)"));
    EXPECT_FALSE(row.contains("seconds"));
  }

  static json row_of_test(const json& rows, const std::string& test) {
    const auto found = std::ranges::find(
        rows, test, [](const json& row) { return row.at("test").get<std::string>(); });
    return found == rows.end() ? throw std::out_of_range("no row of " + test) : *found;
  }

 private:
  Scratch scratch_;
};

class RdmaBedLong : public RdmaBed {};

// UCX does not use Soft-RoCE's atomic operations under ucp, though they work under uct.
TEST_F(RdmaBed, EveryTestRunsOverUcp) {
  const json rows = rows_of(kUcp, every_test(kOneSided | kTwoSided));
  EXPECT_THAT(row_of_test(rows, "fadd").at("notes"), Contains("emulated"));
  EXPECT_THAT(row_of_test(rows, "put_bw").at("notes"), Not(Contains("emulated")));
}

TEST_F(RdmaBed, EveryTestRunsOverUct) {
  for (const json& row : rows_of(kUct, every_test(kUctCommands))) {
    EXPECT_EQ(row["transport"], "uct");
    EXPECT_THAT(row.at("notes"), Not(Contains("emulated"))) << row;
  }
}

TEST_F(RdmaBed, EveryTestRunsOverTheProxy) { rows_of(kProxy, every_test(kCopies)); }

TEST_F(RdmaBed, EveryTestRunsOverMpi) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  rows_of(kMpi, every_test(kOneSided | kTagged));
}

TEST_F(RdmaBed, AKilledServerFailsTheRow) { expect_a_killed_server_to_fail_the_row("-t put_bw"); }

TEST_F(RdmaBed, ACutLinkFailsTheRow) { expect_a_cut_link_to_fail_the_row("-t put_bw"); }

// Of 640 packets or more, some are all but certain to be lost.
TEST_F(RdmaBed, LossIsNotedWithItsCounters) {
  const Finished finished = across_link("rdma-link lossy 3", "-t put_bw -s 64K -n 40 -w 0");
  const json row = verified_rows_of(finished, 1).at(0);
  EXPECT_THAT(row.at("notes"), Contains("retransmits"));
  EXPECT_EQ(row["path"], "rc_verbs/rxe_a:1, zcopy");
  EXPECT_EQ(row.at("devices")[0]["name"], "rxe_a:1");
  EXPECT_THAT(row.at("devices")[0]["errors"], Not(testing::IsEmpty()));
}

// The guest's two ports count as two hosts.
TEST_F(RdmaBedLong, AcceptNamesALossyLink) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const Finished finished = run(R"(rdma-link lossy 2
      mpirun -np 1 --bind-to none env UCX_NET_DEVICES=rxe_a:1 perftest --accept --tolerance 90% --format json : \
        -np 1 --bind-to none env UCX_NET_DEVICES=rxe_b:1 perftest)");
  results_of(finished, 3);
  const json verdicts = json::parse(finished.out).at("verdicts");
  ASSERT_EQ(verdicts.size(), 1U) << verdicts;
  EXPECT_EQ(verdicts[0]["kind"], "link");
  EXPECT_EQ(verdicts[0]["problem"], "lossy");
  EXPECT_EQ(verdicts[0]["device"], "rxe_a:1");
}

TEST_F(RdmaBedLong, ThePortsBytesAreTheKernelsAndTheRateIsWithinTheLinks) {
  const Finished finished =
      across_link("rdma-link slow 20mbit", "-t put_bw -s 64K -n 100 -w 2 -O 4");
  const json row = verified_rows_of(finished, 1).at(0);
  const std::string label = "link_a sent ";
  const double kernels = std::stod(finished.err.substr(finished.err.find(label) + label.size()));
  EXPECT_NEAR(row.at("devices")[0]["sent_bytes"].get<double>() / kernels, 1, 0.1);
  EXPECT_LE(row["bandwidth_bytes_per_s"].get<double>(), 20e6 / 8);
}

TEST_F(RdmaBedLong, LongerMessagesArriveIntact) {
  rows_of(kUcp, longer_messages(kOneSided | kTwoSided));
  rows_of(kProxy, longer_messages(kCopies));
  rows_of(kUct, {"-t put_bw -s 100003 -D zcopy", "-t get_bw -s 100003 -D zcopy",
                 "-t put_lat -s 3001 -D bcopy", "-t am_bw -s 3001 -D bcopy --verify all"});
}

TEST_F(RdmaBedLong, LongerMessagesArriveIntactOverMpi) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  rows_of(kMpi, longer_messages(kOneSided | kTagged));
}

TEST_F(RdmaBedLong, EveryTestRunsOverOpenShmem) {
  if (!kHaveShmem) GTEST_SKIP() << "built without OpenSHMEM";
  rows_of("oshrun -np 2 perftest --transport shmem", every_test(kOneSided));
}

TEST_F(RdmaBedLong, AKilledServerOrACutLinkFailsTheRowOnEachTransport) {
  for (const char* arguments :
       {"-t tag_lat", "-t get_bw --transport proxy", "-t put_bw -x rc_verbs -D zcopy"}) {
    SCOPED_TRACE(arguments);
    expect_a_killed_server_to_fail_the_row(arguments);
    expect_a_cut_link_to_fail_the_row(arguments);
  }
}

TEST_F(RdmaBedLong, AKilledRankOrACutLinkEndsAnMpiJob) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  for (const char* event : {"kill -KILL $(</run/rank1)", "rdma-link cut"}) {
    const Finished finished = run(fmt::format(R"(
        row='perftest -t tag_bw --transport mpi -s 16K -n 0 --timeout 15s --save /run/saved.json'
        mpirun -np 1 env UCX_NET_DEVICES=rxe_a:1 $row : \
          -np 1 env UCX_NET_DEVICES=rxe_b:1 sh -c "echo \$\$ >/run/rank1; exec $row" >&2 &
        job=$!
        while kill -0 $job && (($(</sys/class/net/link_a/statistics/tx_bytes) < 1000000)); do
          sleep 0.2
        done
        {} && echo 'struck under way' >&2
        wait $job
        code=$?
        cat /run/saved.json
        exit $code)",
                                              event));
    EXPECT_NE(finished.code, 0) << event;
    EXPECT_THAT(finished.err, HasSubstr("struck under way"));
    EXPECT_NE(json::parse(finished.out)["results"][0]["status"], "ok") << event;
  }
}

TEST_F(RdmaBedLong, APassiveTargetIsSkippedWhereItsAtomicsWouldBeEmulated) {
  const json row = results_of(run("perftest --pair -t fadd -o -n 5 --format json"), 1).at(0);
  EXPECT_EQ(row["status"], "skipped");
  EXPECT_THAT(reason_of(row), HasSubstr("leave -o out"));
}

TEST_F(RdmaBedLong, RelaxedOrderingIsNotedUntilAFenceIsAdded) {
  const json rows = rows_of(std::string("UCX_IB_PCI_RELAXED_ORDERING=on ") + kUcp,
                            {"-t put_lat -s 16K", "-t put_lat -s 16K --fence", "-t put_lat -s 8"});
  EXPECT_THAT(rows.at(0).at("notes"), Contains("unordered"));
  EXPECT_THAT(rows.at(1).at("notes"), Not(Contains("unordered")));
  EXPECT_THAT(rows.at(2).at("notes"), Not(Contains("unordered")));
}

// Root may lock any amount, until it gives up that capability.
TEST_F(RdmaBedLong, ALowLimitOnLockedMemoryGetsOneLine) {
  const Finished finished =
      run("ulimit -l 64; setpriv --bounding-set -ipc_lock perftest --pair -t put_bw -f");
  EXPECT_EQ(finished.code, 1);
  EXPECT_THAT(finished.err, HasSubstr("is 64.00 KiB; raise it with `ulimit -l`"));
  EXPECT_EQ(times_printed(finished.err, "\n"), 1) << finished.err;
}

TEST_F(RdmaBedLong, TheManualsCommandsRun) {
  // The guest can write only below the current folder and in its own /tmp.
  for (const std::string& page : pages_with_commands("sh rdma"))
    EXPECT_THAT(run_page(page, "rdma", "/tmp"), HasSubstr("rc_verbs"));
}

}  // namespace
}  // namespace perftest::test
