// Exit codes, and what goes to which stream and file.
#include <filesystem>

#include "end_to_end/common.h"

namespace perftest::test {
namespace {

const std::string kQuick = "--pair -t put_lat --transport lsa -n 10 ";

TEST(Usage, BadOptionsExit2WithNothingOnStandardOutput) {
  for (const auto& [arguments, message] :
       {std::pair{"--pair -t nosuch", "-t nosuch"},
        {"-t put_bw -L grid", "-L grid"},
        {"--pair -t put_bw -c 60000", "-c: there is no CPU 60000"},
        {"--pair -t put_bw --save /no/such/x", "--save /no/such/x"},
        {"--pair -t put_bw --save /", "--save /"},
        {"--pair -t put_bw --save /dev/stdout", "--format chooses"},
        {"--pair -t put_bw --save /tmp/a --trace /tmp/./a", "the same file"},
        {"--pair", "no test"}}) {
    const Finished finished = perftest(arguments);
    EXPECT_EQ(finished.code, 2) << arguments;
    EXPECT_EQ(finished.out, "");
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
}

TEST(Usage, AMistakeOnALaterLineStopsTheBatchBeforeItsFirst) {
  const Scratch scratch;
  const Finished finished =
      perftest("--pair -b " + scratch.write("b", "a -t put_lat\nb -t put_bw -O 5000"));
  EXPECT_EQ(finished.code, 2);
  EXPECT_EQ(finished.out, "");
}

TEST(Usage, HelpVersionAndListNeedNoPeer) {
  EXPECT_THAT(perftest("-h -t nosuch").out, HasSubstr("Common jobs:"));
  EXPECT_THAT(perftest("--version").out, testing::StartsWith("perftest " PACKAGE_VERSION "\n"));
  EXPECT_THAT(perftest("--list").out, HasSubstr("put_flush_lat"));

  const json lists = json::parse(perftest("--list --format json").out);
  for (const char* kind : {"tests", "transports", "backends"}) {
    EXPECT_FALSE(lists.at(kind).empty());
    for (const json& entry : lists.at(kind)) {
      EXPECT_EQ(entry.at("available"), entry.at("reason").get<std::string>().empty()) << entry;
    }
  }
}

TEST(Usage, ADryRunPlansEveryRow) {
  const json rows = results_of(perftest("-t put_bw --sizes 8:32 -n 7 --dry-run --format json"));
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[2]["size"], 32);
  EXPECT_EQ(rows[2]["status"], "planned");
  EXPECT_FALSE(rows[2].contains("seconds"));
}

TEST(Usage, WhatIsAbsentIsSkippedInABatchButFailsAlone) {
  const Scratch scratch;
  const std::string some = scratch.write("some", "gpu -a cuda:999\ncpu");
  const json rows = results_of(perftest(kQuick + "--format json -b " + some));
  EXPECT_EQ(rows[0]["status"], "skipped");
  EXPECT_EQ(rows[1]["status"], "ok");

  for (const std::string& arguments :
       {"-b " + scratch.write("none", "gpu -a cuda:999"), {"-a cuda:999"}}) {
    const Finished finished = perftest(kQuick + arguments);
    EXPECT_EQ(finished.code, 1) << arguments;
    EXPECT_THAT(finished.err, testing::ContainsRegex("backend cuda is unavailable: .|no such GPU"));
  }
}

TEST(Usage, AMissedLimitExits3AndStrictFailsASkippedRow) {
  const Scratch scratch;
  EXPECT_EQ(perftest(kQuick + "--max-lat 1h --min-bw 1B/s").code, 0);
  for (const std::string limit : {"--max-lat 1ns", "--min-bw 1000TB/s"}) {
    const json row = results_of(fmt::format("\"$PERFTEST\" {}{}", kQuick, limit), 3)[0];
    EXPECT_THAT(row.value("limit_missed", ""), HasSubstr(limit.substr(0, limit.find(' '))));
  }
  EXPECT_EQ(perftest(kQuick + "--strict -b " + scratch.write("some", "gpu -a cuda:999\ncpu")).code,
            1);
}

TEST(Usage, RepeatPoolsItsRoundsIntoOneResultForEachRow) {
  const json rows = results_of("\"$PERFTEST\" " + kQuick + "--sizes 8,16 --repeat 4");
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[1]["iterations"], 40);
  EXPECT_LT(rows[1]["interval"]["low"], rows[1]["latency_us"]["mean"]);
  EXPECT_GT(rows[1]["interval"]["high"], rows[1]["latency_us"]["mean"]);
}

TEST(Usage, AModuleThatWasBuiltLoadsAndTheListSaysWhyItHasNoGpu) {
  const json backends = json::parse(perftest("--list --format json").out)["backends"];
  for (const json& backend : {backends[1], backends[2]}) {
    if (backend["available"]) continue;
    const auto name = backend["name"].get<std::string>();
    const bool built = std::filesystem::exists(PERFTEST_BUILD_DIR "/perftest-" + name + ".so");
    const auto reason = backend["reason"].get<std::string>();
    EXPECT_THAT(reason, testing::ContainsRegex(built ? "^no (usable )?GPU" : "was not built"));
    for (const char* option : {"-a ", "-m "}) {
      const Finished finished = perftest(kQuick + option + (name == "hip" ? "rocm" : name));
      EXPECT_EQ(finished.code, 1);
      EXPECT_THAT(finished.err, HasSubstr(reason));
    }
  }
}

TEST(Usage, ATransportThatCannotStartFailsBothSides) {
  if (!kHaveUcx) GTEST_SKIP() << "built without UCX";
  Server server;
  const Finished client =
      Process("env UCX_TLS=nosuch " + server.client("-t put_bw --format json")).finish();
  EXPECT_THAT(results_of(client, 1)[0]["reason"].get<std::string>(), HasSubstr("UCX_TLS"));
  EXPECT_EQ(server.process.finish().code, 1);
}

TEST(Save, ReplacesTheFileWithTheJsonOfTheRunAndLeavesNothingElse) {
  const Scratch scratch;
  const std::string path = scratch.write("out.json", "old");
  EXPECT_EQ(perftest(kQuick + "-s 8x --save " + path).code, 2);
  EXPECT_EQ(read_file(path), "old");

  const Finished finished = perftest(kQuick + "--format json --save " + path);
  EXPECT_EQ(results_of(finished).size(), 1U);
  EXPECT_EQ(read_file(path), finished.out);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(Save, AFullDestinationIsAFailureAndTheOtherStillGetsTheResults) {
  const Finished unsaved = perftest(kQuick + "--format json --save /dev/full");
  EXPECT_EQ(results_of(unsaved, 1)[0]["status"], "ok");
  EXPECT_THAT(unsaved.err, HasSubstr("No space left"));

  const Scratch scratch;
  EXPECT_EQ(perftest(kQuick + "--save " + scratch.path("out") + " >/dev/full").code, 1);
  EXPECT_EQ(json::parse(read_file(scratch.path("out")))["results"][0]["status"], "ok");
}

}  // namespace
}  // namespace perftest::test
