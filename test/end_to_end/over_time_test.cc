// Series, loads and the formats for other programs, through the real executable.
#include <csignal>

#include "core/text.h"
#include "end_to_end/common.h"

namespace perftest::test {
namespace {

std::vector<json> objects_in(const std::string& lines) {
  std::vector<json> objects;
  for (const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) objects.push_back(json::parse(line));
  }
  return objects;
}

constexpr const char* kSoak = "-t put_lat --transport lsa --every 50ms --format jsonl ";

TEST(Soak, PointsComeLiveAndOutlastTheServer) {
  const Scratch scratch;
  Server server;
  Process client(
      server.client(kSoak + ("--duration 1h --max-p99 1ns --save " + scratch.path("run.json"))));
  client.await_out("\n{");
  ::kill(server.process.pid(), SIGKILL);
  const Finished finished = client.finish();
  EXPECT_EQ(finished.code, 1);

  const std::vector<json> lines = objects_in(finished.out);
  EXPECT_EQ(lines.front().at("line"), "point");
  EXPECT_THAT(lines.front().value("limit_missed", ""), HasSubstr("--max-p99"));
  const json row = results_of(perftest("--format json --show " + scratch.path("run.json"))).at(0);
  EXPECT_EQ(row.at("status"), "failed");
  EXPECT_EQ(row.at("series").size(), lines.size() - 1);
  EXPECT_EQ(row.at("series"), lines.back().at("series"));
  EXPECT_THAT(row.value("limit_missed", ""), testing::StartsWith("from 0.000 to "));

  EXPECT_EQ(
      perftest(fmt::format("--report {} {}", scratch.path("page.html"), scratch.path("run.json")))
          .code,
      0);
  EXPECT_THAT(read_file(scratch.path("page.html")), HasSubstr("<h2>Over time</h2>"));
}

TEST(Soak, AKilledClientLeavesItsPointsInTheFile) {
  const Scratch scratch;
  Process run(
      fmt::format("\"$PERFTEST\" --pair {} -n 0 --save {}", kSoak, scratch.path("run.json")));
  run.await_out("\"start_s\":1.");
  ::kill(run.pid(), SIGKILL);
  run.finish();
  const json row = results_of(perftest("--format json --show " + scratch.path("run.json"))).at(0);
  EXPECT_EQ(row.at("status"), "planned");
  EXPECT_FALSE(row.at("series").empty());
}

TEST(Soak, AnInterruptEndsAnEndlessRowVerifiedAndAPointsMissCounts) {
  Process run(fmt::format("\"$PERFTEST\" --pair {} -n 0 --rate 1000/s --max-lat 1ns", kSoak));
  run.await_out("\n{");
  ::kill(run.pid(), SIGINT);
  const Finished finished = run.finish();
  EXPECT_EQ(finished.code, 3) << finished.err;
  const json row = objects_in(finished.out).back();
  EXPECT_EQ(row.at("status"), "ok");
  EXPECT_THAT(row.at("notes"), testing::Contains("interrupted"));
  EXPECT_GE(row.at("series").size(), 2U);
}

TEST(Load, AnAlltoallRunsAmongTheOtherRanks) {
  if (!kHaveUcx) GTEST_SKIP() << "built without UCX";
  const json row =
      results_of("\"$PERFTEST\" --ranks 4 -t tag_lat -n 20 --load '-t alltoall -s 1K'").at(0);
  EXPECT_EQ(row.at("load").at("pattern"), "alltoall");
  EXPECT_EQ(row.at("load").at("ranks"), json({1, 2}));
  EXPECT_GT(row.at("load").at("bandwidth_bytes_per_s"), 0);
}

TEST(Series, EveryTransportOfALauncherHasOne) {
  if (!kHaveMpi) GTEST_SKIP() << "built without MPI";
  const Scratch scratch;
  const std::string rows =
      scratch.write("rows", "-t put_bw\n-t get_bw\n-t tag_bw\n-t tag_lat\n-t allreduce\n");
  for (const json& row :
       results_of(mpirun(2, "--transport mpi --every 20ms --duration 60ms -b " + rows))) {
    EXPECT_FALSE(row.at("series").empty()) << row;
  }
}

// Rows that pass, miss a limit and are skipped, under labels that would break a careless printer.
class OtherPrograms : public testing::Test {
 protected:
  static constexpr const char* kLabel = R"(<a href="x">&amp;]]>\n{b},=c\)";

  // What a script in Python prints, given the results in that format on its standard input.
  std::string read_by(const std::string& format, const std::string& module,
                      const std::string& script) {
    const std::string rows =
        scratch_.write("rows", fmt::format("'{0}' -t put_lat\n'{0}' -t put_lat --max-p99 "
                                           "1ns\n\xef\xbf\xbe\x7f -t put_lat -m gaudi\n",
                                           kLabel));
    const std::string saved = scratch_.path("run.json");
    const Finished live = perftest(fmt::format(
        "--pair --transport lsa -n 100 -b {} --format {} --save {}", rows, format, saved));
    EXPECT_EQ(live.code, 3) << live.err;
    EXPECT_EQ(perftest(fmt::format("--show {} --format {}", saved, format)).out, live.out);
    const Finished python =
        Process(fmt::format(
                    "/usr/bin/python3 {} <{}",
                    scratch_.write("read.py", fmt::format("import sys, {}\n{}", module, script)),
                    scratch_.write("output", live.out)))
            .finish();
    EXPECT_EQ(python.err, "") << live.out;
    return python.out;
  }

  static bool has_module(const std::string& name) {
    return Process("/usr/bin/python3 -c 'import " + name + "'").finish().code == 0;
  }

  Scratch scratch_;
};

TEST_F(OtherPrograms, JunitparserReadsTheCases) {
  if (!has_module("junitparser")) GTEST_SKIP() << "python3-junitparser is not installed";
  EXPECT_EQ(
      read_by("junit", "junitparser", R"(
for suite in junitparser.JUnitXml.fromstring(sys.stdin.buffer.read()):
    print(suite.tests, suite.failures, suite.skipped)
    for case in suite:
        print(case.name, [type(each).__name__ for each in case.result])
)"),
      fmt::format("3 1 1\n{0}, 8 B []\n{0}, 8 B (2) ['Failure']\n??, 8 B ['Skipped']\n", kLabel));
}

TEST_F(OtherPrograms, PrometheusOwnClientReadsTheGauges) {
  if (!has_module("prometheus_client"))
    GTEST_SKIP() << "python3-prometheus-client is not installed";
  EXPECT_EQ(read_by("prometheus", "prometheus_client.parser", R"(
text = sys.stdin.buffer.read().decode()
families = {each.name: each for each in prometheus_client.parser.text_string_to_metric_families(text)}
for each in families["perftest_limit_missed"].samples[:2]:
    print(each.labels["name"], each.labels.get("copy"), each.value)
print([each.value for each in families["perftest_row_skipped"].samples])
print([0 < each.value < 1 for each in families["perftest_latency_p50_seconds"].samples])
)"),
            fmt::format("{0} None 0.0\n{0} 2 1.0\n[0.0, 0.0, 1.0]\n[True, True]\n", kLabel));
}

}  // namespace
}  // namespace perftest::test
