#include "app/result_collector.h"

#include <fcntl.h>
#include <gmock/gmock.h>

#include <cstdio>

#include "output/json_reader.h"
#include "support/rows.h"
#include "support/schema.h"
#include "support/scratch.h"

namespace perftest::app {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A Console that prints to a file, and leaves the test's own standard output as it was.
Console console_printing_to(const std::string& path) {
  std::fflush(stdout);
  const host::FileDescriptor original(::dup(STDOUT_FILENO));
  const host::FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  ::dup2(file.get(), STDOUT_FILENO);
  Console console;
  ::dup2(original.get(), STDOUT_FILENO);
  return console;
}

// A run on four hosts, whose results the test makes up.
struct CollectedRun {
  explicit CollectedRun(const std::string& options)
      : line(cli::parse_command_line(test::words_of(options + " -q --save " + path),
                                     builtin_registry().inventory)) {}

  void begin() {
    std::vector<HostInfo> hosts(4);
    for (int rank = 0; HostInfo & host : hosts) {
      host.rank = rank++;
      host.name = "node" + std::to_string(host.rank);
    }
    collector.begin("mpi", hosts);
  }

  Record measured(std::size_t row, double bytes_per_s) const {
    Record record = record_of(plan.rows.at(row).spec);
    record.status = RowStatus::ok;
    record.bandwidth_bytes_per_s = bytes_per_s;
    return record;
  }

  Document saved() const {
    EXPECT_EQ(test::schema_faults(test::read_file(path)), "");
    return output::load_document(path);
  }

  std::vector<std::string_view> saved_statuses() const {
    std::vector<std::string_view> statuses;
    for (const Record& record : saved().records) statuses.push_back(name_of(record.status));
    return statuses;
  }

  test::Scratch scratch;
  std::string path = scratch.write("run.json", "old");
  Console console = console_printing_to(scratch.path("printed"));
  cli::CommandLine line;
  Inventory inventory = builtin_registry().inventory;
  cli::Plan plan = cli::make_plan(line, inventory);
  ResultCollector collector{console, line, plan, inventory};
};

TEST(ResultCollector, TheSavedFileHasEachRoundAsItComesAndTheRestAsPlanned) {
  CollectedRun run("-t put_bw --sizes 8,16 --repeat 2 --min-bw 1GB/s");
  EXPECT_EQ(test::read_file(run.path), "old");
  run.begin();
  EXPECT_THAT(run.saved_statuses(), ElementsAre("planned", "planned"));
  run.collector.update(0, 0, run.measured(0, 5e8));
  EXPECT_THAT(run.saved_statuses(), ElementsAre("ok", "planned"));
  EXPECT_THAT(run.saved().records[0].limit_missed, HasSubstr("below --min-bw"));
  for (const std::size_t row : {0U, 1U}) {
    run.collector.update(row, 0, run.measured(row, 2e9));
    EXPECT_EQ(run.saved().records.at(row).bandwidth_bytes_per_s, 2e9);
    run.collector.close_row(row, true);
  }
  EXPECT_EQ(run.collector.end({}), ExitCode::success);
  EXPECT_THAT(run.saved_statuses(), ElementsAre("ok", "ok"));
}

TEST(ResultCollector, AMissedLimitExits3UnlessARowIsIncomplete) {
  for (const bool is_complete : {true, false}) {
    CollectedRun run("-t put_bw --min-bw 1GB/s");
    run.begin();
    run.collector.update(0, 0, run.measured(0, 5e8));
    run.collector.close_row(0, is_complete);
    EXPECT_EQ(run.collector.end({}), is_complete ? ExitCode::regression : ExitCode::failure);
  }
}

TEST(ResultCollector, PairsThatComeInAnyOrderAreSavedSortedAndJudged) {
  CollectedRun run("-t put_bw --all-pairs");
  run.begin();
  for (int index = 11; index >= 0; --index) {
    EXPECT_EQ(run.saved_statuses().back(), "planned");
    Record record = run.measured(0, index == 4 ? 1e8 : 1e9);
    const int from = index / 3;
    record.ranks = {from, index % 3 + (index % 3 >= from ? 1 : 0)};
    run.collector.update(0, static_cast<std::size_t>(index), record);
  }
  EXPECT_EQ(run.saved_statuses(), std::vector<std::string_view>(12, "ok"));
  run.collector.close_row(0, true);
  const Document before_end = run.saved();
  EXPECT_EQ(run.collector.end({}), ExitCode::success);
  for (const Document& document : {before_end, run.saved()}) {
    EXPECT_THAT(document.records.at(4).ranks, ElementsAre(1, 2));
    EXPECT_TRUE(document.records[4].has_note(Note::outlier));
    EXPECT_THAT(document.system.verdicts.at(0).ranks, ElementsAre(1, 2));
  }
  EXPECT_THAT(test::read_file(run.scratch.path("printed")),
              HasSubstr("slow link: from rank 1 on node1 to rank 2 on node2"));
}

}  // namespace
}  // namespace perftest::app
