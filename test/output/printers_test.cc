#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/text.h"
#include "output/csv.h"
#include "output/json.h"
#include "output/progress_line.h"
#include "output/table.h"
#include "support/rows.h"
#include "support/scratch.h"

namespace perftest::output {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Record ok_result() {
  Record record = record_of(test::spec_of("-t put_bw -s 1000000 -F 4"));
  record.status = RowStatus::ok;
  record.path = "shared memory";
  record.ranks = {0, 3};
  record.cpus = {{0}, {1}};
  record.add_note(Note::unstable);
  record.add_note(Note::cache_resident);
  record.warmup_iterations = 7;
  record.iterations = record.messages = 1000;
  record.bytes = 1'000'000'000;
  record.seconds = 2;
  record.bandwidth_bytes_per_s = 5e8;
  record.messages_per_s = 500;
  record.latency_us =
      LatencyFigures{"issue_interval", 500, 2000, 1000, 1500, 3000, 4000, 5000, 6000};
  return record;
}

Record failed_result(const std::string& name) {
  Record record = record_of(test::spec_of("-t put_lat"));
  record.name = name;
  mark_not_ok(record, RowStatus::failed, "it broke, \"badly\"");
  return record;
}

std::string print(const std::unique_ptr<Printer>& printer, const std::vector<Record>& rows) {
  System system{"2026-01-02T03:04:05Z", "mpi", {}};
  HostInfo& host = system.hosts.emplace_back();
  host.name = "node1";
  host.cpu_model = "Some CPU";
  host.cpus = {0, 1};
  host.last_cache_bytes = kMiB;
  host.libraries = {{"ucx", "1.13.1"}};
  host.environment = {{"UCX_TLS", "sm"}};
  for (const Record& row : rows) printer->expect(row, {});
  std::string text = printer->begin(system);
  for (const Record& row : rows) text += printer->row({{&row, 1}});
  return text + printer->end(system);
}

// Every key and value of the sample must stay; keys may be added.
TEST(Json, StillWritesAllOfTheSchema1Sample) {
  const json sample = json::parse(test::read_file(PERFTEST_SOURCE_DIR "/test/data/schema-1.json"));
  const json written =
      json::parse(print(make_json_printer(), {ok_result(), failed_result("a/b")})).flatten();
  const json flat = sample.flatten();
  for (const auto& [key, value] : flat.items()) {
    ASSERT_TRUE(written.contains(key)) << key;
    if (key != "/tool/version") {
      EXPECT_EQ(written[key], value) << key;
    }
  }
}

TEST(Json, AFailedRowHasNoFiguresAndAnyLabelSurvives) {
  const json rows = json::parse(print(make_json_printer(), {failed_result("<b>\\\"gr\u00f6\u00dfe"),
                                                            failed_result("\xff")}))["results"];
  EXPECT_EQ(rows[0]["name"], "<b>\\\"gr\u00f6\u00dfe");
  EXPECT_EQ(rows[1]["name"], "\ufffd");
  for (const char* key : {"seconds", "bytes", "bandwidth_bytes_per_s", "latency_us", "verified"}) {
    EXPECT_FALSE(rows[0].contains(key)) << key;
  }
}

TEST(Csv, RowsLineUpWithTheHeaderAndLabelsStayText) {
  const std::string text = print(make_csv_printer(), {ok_result(), failed_result("=1+1")});
  const auto lines = split(text, '\n');
  const auto header = split(lines.at(0), ',');
  const auto fields = split(lines.at(1), ',');
  ASSERT_EQ(fields.size(), header.size());
  std::map<std::string_view, std::string_view> row;
  for (std::size_t i = 0; i < header.size(); ++i) row[header[i]] = fields[i];
  EXPECT_EQ(row["bandwidth_bytes_per_s"], "500000000.0");
  EXPECT_EQ(row["latency_us_p50"], "1500.0");
  EXPECT_EQ(row["notes"], "cache_resident unstable");

  EXPECT_THAT(std::string(lines.at(2)), testing::StartsWith("'=1+1,put_lat,"));
  EXPECT_THAT(std::string(lines.at(2)), HasSubstr(R"(,failed,"it broke, ""badly""",)"));
  EXPECT_EQ(split(lines.at(2), ',').size(), header.size() + 1);
}

TEST(Csv, AddedColumnsComeLastAndKeepTheirOrder) {
  Record record = ok_result();
  record.hosts = {"=a", "b"};
  record.started = "now";
  record.per_rank = {{0, "a", 1.5}, {3, "b", 2.5}};
  record.per_round = {3.5, 4.5};
  const std::string text = print(make_csv_printer(), {record});
  EXPECT_THAT(text, HasSubstr(",options,values,threads,blocks,hosts,started,per_rank,per_round,"
                              "channel_seed,to_itself,self_shaped"));
  EXPECT_THAT(text, HasSubstr(",1,1,'=a b,now,1.5 2.5,3.5 4.5,,"));
}

TEST(Table, UnitsAreTrueAndNotesAreExplained) {
  const std::string text = print(make_table_printer(app::builtin_registry().inventory.tests),
                                 {ok_result(), failed_result("a\x1b[2J")});
  EXPECT_THAT(text, ContainsRegex("1000000 B +32/4 +2.000 ms +4.000 ms +500.0 MB/s +-\n  notes: "
                                  "cache_resident unstable\n"));
  EXPECT_THAT(text, HasSubstr("\ncache_resident: "));
  EXPECT_THAT(text, HasSubstr("failed: it broke"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
}

TEST(Table, TheSizesOfAPathIncludeNoneThatTookAnotherPath) {
  std::vector<Record> rows;
  for (const std::uint64_t size : {8U, 16U, 32U, 64U, 128U}) {
    Record& row = rows.emplace_back(ok_result());
    row.transport = "lsa";
    row.size = size;
    row.path = size == 16 ? "memcpy" : "stores";
  }
  EXPECT_THAT(print(make_table_printer(app::builtin_registry().inventory.tests), rows),
              HasSubstr("via lsa for put_bw of 8 B and 32 B to 128 B: stores\n"
                        "via lsa for put_bw of 16 B: memcpy\n"));
}

TEST(ProgressLine, ShowsTheShareDoneAndTheFigureSoFar) {
  EXPECT_EQ(
      progress_line(test::spec_of("-t put_lat -n 2e6"), {1, 5, 20s}, {Phase::timed, 500'000, 1s}),
      "[row 2 of 5, 1:20 left] put_lat 8 B: 25%, 500000 iterations, about 1.000 us");
  EXPECT_EQ(progress_line(test::spec_of("-t get_bw -s 1M"), {0, 1}, {Phase::warm_up, 3, 1s}),
            "[row 1 of 1] get_bw 1 MiB: warm-up");
}

}  // namespace
}  // namespace perftest::output
