#include "core/record.h"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "analysis/matching.h"
#include "analysis/settings.h"
#include "core/fields.h"
#include "core/record_json.h"
#include "support/rows.h"
#include "support/saved_samples.h"
#include "support/scratch.h"

namespace perftest::test {
namespace {

// A row, and words that give the option another value than it has there.
struct OptionCase {
  std::string row;
  std::string change;
};

const std::map<std::string_view, OptionCase>& options_that_change_a_measurement() {
  static const std::map<std::string_view, OptionCase> cases{
      {"test", {"-t put_bw", "-t get_bw"}},
      {"transport", {"-t put_bw", "--transport lsa"}},
      {"disable-p2p", {"-t put_bw", "--disable-p2p"}},
      {"backend", {"-t put_bw", "-a cuda"}},
      {"memory", {"-t put_bw", "-m cuda"}},
      {"type", {"-t saxpy", "--type f64"}},
      {"op", {"-t allreduce", "--op max"}},
      {"root", {"-t reduce", "--root 1"}},
      {"in-place", {"-t allreduce", "--in-place"}},
      {"pipelined", {"-t allreduce", "--pipelined"}},
      {"graph", {"-t allreduce", "--graph"}},
      {"with-counts", {"-t allgather", "--with-counts"}},
      {"multi-pair", {"-t put_bw", "--multi-pair"}},
      {"all-pairs", {"-t put_bw", "--all-pairs"}},
      {"to-itself", {"-t put_bw", "-l"}},
      {"size", {"-t put_bw", "-s 16"}},
      {"sizes", {"-t put_bw", "--sizes 16"}},
      {"bidir", {"-t put_bw", "--bidir"}},
      {"failover", {"-t put_bw", "--failover"}},
      {"reverse", {"-t put_bw", "--reverse"}},
      {"rate", {"-t put_bw", "--rate 5MB/s"}},
      {"load", {"-t put_lat", "--load '-t put_bw'"}},
      {"working-set", {"-t put_bw", "--working-set 1M"}},
      {"verify", {"-t put_bw", "--verify all"}},
      {"level", {"-t put_bw", "-L block"}},
      {"threads", {"-t put_bw -a cuda -L block -T 32", "-T 64"}},
      {"split", {"-t put_bw -T 2", "--split"}},
      {"outstanding", {"-t put_bw", "-O 8"}},
      {"fc-window", {"-t put_bw", "-F 2"}},
      {"channels", {"-t put_bw --transport proxy", "--channels 2"}},
      {"channel-policy", {"-t put_bw --transport proxy -Y random", "-Y random:7"}},
      {"fence", {"-t put_lat", "--fence"}},
      {"quiet-each", {"-t put_lat", "--quiet-each"}},
      {"confirm-window", {"-t tag_bw --transport mpi -O 8 -F 8", "--confirm-window"}},
      {"wait-until", {"-t put_lat --transport shmem", "--wait-until"}},
      {"global", {"-t put_lat --transport shmem", "--global"}},
      {"layout", {"-t tag_bw", "-D iov"}},
      {"stride", {"-t tag_bw -D iov -s 8,8", "-i 64"}},
      {"header", {"-t am_bw", "-H 16"}},
      {"am-copy", {"-t am_bw", "-y"}},
      {"wildcard", {"-t tag_bw", "-C"}},
      {"unexpected", {"-t tag_bw", "-U"}},
      {"receive-mode", {"-t stream_bw", "-r recv_data"}},
      {"wakeup", {"-t tag_bw", "-I"}},
      {"wait-mode", {"-t tag_bw -I", "-E sleep"}},
      {"error-handling", {"-t tag_bw", "-e"}},
      {"preregistered", {"-t tag_bw", "-z"}},
      {"nonblocking", {"-t tag_bw", "-B"}},
      {"passive", {"-t put_bw", "-o"}},
      {"thread-mode", {"-t tag_bw", "-M multi"}},
      {"uct-transport", {"-t put_bw --transport uct", "-x posix"}},
      {"uct-device", {"-t put_bw --transport uct", "-d memory"}},
      {"am-window", {"-t am_bw --transport uct", "-W 8"}},
      {"async", {"-t put_bw --transport uct", "-A thread_mutex"}}};
  return cases;
}

// These say how long a row runs, what is shown of it or how it is judged. The last three are
// refused.
const std::set<std::string_view> kOptionsThatChangeNoMeasurement{
    "timeout", "iterations",   "longest-warmup", "duration",  "warmup",     "min-bw",
    "max-lat", "max-p99",      "every",          "min-busbw", "percentile", "quiet",
    "mad",     "daemon-local", "daemon-remote"};

// As the row's result would be, had it run.
Record finished_record(const Spec& spec) {
  Record record = record_of(spec, {.transport = spec.transport,
                                   .size_bytes = spec.size_bytes,
                                   .senders = spec.senders,
                                   .threads = block_threads(spec, kNarrowestWarp),
                                   .blocks = spec.blocks,
                                   .fc_window = spec.fc_window,
                                   .has_channels = true,
                                   .disable_p2p = spec.disable_p2p});
  record.status = RowStatus::ok;
  return record_from_json(to_json(record));
}

// A batch file allows for every option of a row.
Record finished_record(const std::string& command_line, const std::string& batch_line) {
  const Scratch scratch;
  return finished_record(
      spec_of(command_line + " -b " + scratch.write("rows", "row " + batch_line + "\n")));
}

void expect_told_apart(const OptionCase& option) {
  SCOPED_TRACE(option.row + " " + option.change);
  const std::vector plain{finished_record(option.row, "-n 1")};
  const std::vector changed{finished_record(option.row, "-n 1 " + option.change)};
  EXPECT_NE(to_json(plain[0]), to_json(changed[0]));
  EXPECT_NE(analysis::settings_of(plain[0]), analysis::settings_of(changed[0]));
  EXPECT_EQ(
      analysis::match_rows(analysis::pointers_to(plain), analysis::pointers_to(changed)).size(),
      2U);
  EXPECT_EQ(analysis::match_rows(analysis::pointers_to(changed),
                                 analysis::pointers_to(std::vector(changed)))
                .size(),
            1U);
}

TEST(Record, EveryOptionThatChangesAMeasurementChangesTheRecordAndItsMatchingKey) {
  const Inventory inventory = app::builtin_registry().inventory;
  for (const Option* entry : cli::option_table(inventory)) {
    const Option& option = *entry;
    if (!option.is_per_row() || kOptionsThatChangeNoMeasurement.contains(option.name)) continue;
    // Only --as sets this one, which has a test of its own below.
    if (option.name == "self-endpoint") continue;
    const auto found = options_that_change_a_measurement().find(option.name);
    if (found == options_that_change_a_measurement().end()) {
      ADD_FAILURE() << "--" << option.name << " is in neither of this test's lists";
    } else {
      expect_told_apart(found->second);
    }
  }
}

TEST(Record, OneThreadWithAnEndpointToItselfIsToldApartFromTwo) {
  EXPECT_NE(analysis::settings_of(finished_record("--as ucx_perftest -l -t tag_bw", "-n 1")),
            analysis::settings_of(finished_record("-l -t tag_bw", "-n 1")));
}

TEST(Record, OsusBandwidthTestsAreRowsOfTheOwnCommandLine) {
  const auto settings = [](const std::string& command_line) {
    return analysis::settings_of(finished_record(spec_of(command_line)));
  };
  const std::string common = "--pair --transport mpi -s 8 -O 64 --confirm-window ";
  EXPECT_EQ(settings("--as osu_bw --pair -m 8:8"), settings(common + "-t tag_bw"));
  EXPECT_EQ(settings("--as osu_put_bw --pair -m 8:8"),
            settings(common + "-t put_bw --working-set 4K"));
}

TEST(Record, AConfirmedWindowIsOneBatch) {
  const std::string row = "-t tag_bw --transport mpi --confirm-window ";
  EXPECT_EQ(spec_of(row).fc_window, 32U);
  EXPECT_EQ(spec_of(row + "-O 1").fc_window, 1U);
  EXPECT_EQ(spec_of(row + "-O 64 -F 128").fc_window, 64U);
  EXPECT_ANY_THROW(spec_of(row + "-F 4"));
}

TEST(Record, ShapesWithTheSameNumberOfSendersAreToldApart) {
  expect_told_apart({"-t put_bw -a cuda -T 2", "-T 1:2"});
  expect_told_apart({"-t saxpy -T 1", "-T 2"});
  expect_told_apart({"-t saxpy", "-T 1"});
}

TEST(Record, EveryKeyOfTheSchemaHasAFieldAndSurvivesJson) {
  std::set<std::string> keys_seen;
  const nlohmann::json sample = nlohmann::json::parse(document_with_every_key());
  for (nlohmann::json result : sample.at("results")) {
    if (result.at("status") == "ok") result.emplace("notes", nlohmann::json::array());
    EXPECT_EQ(nlohmann::json(to_json(record_from_json(result))), result);
    for (const auto& entry : result.items()) keys_seen.insert(entry.key());
  }
  const nlohmann::json schema =
      nlohmann::json::parse(read_file(PERFTEST_SOURCE_DIR "/docs/schema.json"));
  std::set<std::string> keys_of_schema;
  for (const auto& entry : schema["definitions"]["result"]["properties"].items()) {
    keys_of_schema.insert(entry.key());
  }
  std::set<std::string> keys_of_fields;
  for (const Field& field : fields()) keys_of_fields.emplace(field.key);
  EXPECT_EQ(keys_of_fields, keys_of_schema);
  EXPECT_EQ(keys_of_fields, keys_seen);
}

TEST(Record, NoTwoFieldsClaimOneCsvColumn) {
  std::set<int> taken;
  for (const Field& field : fields()) {
    EXPECT_TRUE(field.added_column == 0 || taken.insert(field.added_column).second) << field.key;
  }
}

TEST(Record, OneThatIsNotOkKeepsNoFigureAndNoSizeOfItsOwnChoosing) {
  Record record =
      record_of(spec_of("-t saxpy -n 5"), {.transport = "", .size_bytes = 64, .senders = 8});
  record.bandwidth_bytes_per_s = 1;
  record.per_round = {1};
  record.add_note(Note::interrupted);
  record.add_note(Note::unstable);
  EXPECT_THAT(record.notes, testing::ElementsAre("unstable", "interrupted"));
  mark_not_ok(record, RowStatus::failed, "no luck");
  EXPECT_EQ(to_one_line(to_json(record)),
            R"({"name":"saxpy","test":"saxpy","type":"f32","backend":"cpu","memory":"host",)"
            R"("level":"thread","self_sized":true,"blocks":1,"status":"failed",)"
            R"("reason":"no luck","notes":["interrupted"]})");
}

}  // namespace
}  // namespace perftest::test
