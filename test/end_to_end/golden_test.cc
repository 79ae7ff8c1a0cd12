// Holds the program to what release 0.1.0 printed and saved, which is in test/data/golden. Keys may
// be added to JSON, and columns to the end of CSV.
#include <regex>
#include <set>

#include "core/text.h"
#include "end_to_end/common.h"

namespace perftest::test {
namespace {

const std::string kGoldenFolder = PERFTEST_SOURCE_DIR "/test/data/golden/";

std::string golden(const std::string& name) {
  std::string text = read_file(kGoldenFolder + name);
  EXPECT_NE(text, "") << name;
  return text;
}

std::string printed_in_golden_folder(const std::string& arguments) {
  return Process(fmt::format("env -C '{}' \"$PERFTEST\" {}", kGoldenFolder, arguments))
      .finish()
      .out;
}

void expect_only_added_keys(const json& now, const json& released) {
  EXPECT_EQ(now.at("results").size(), released.at("results").size());
  for (const json& change : json::diff(released, now)) {
    const std::string path = change.at("path");
    if (path == "/tool/version") continue;
    EXPECT_TRUE(change.at("op") == "add" && !path.ends_with("/-")) << change;
  }
}

void expect_only_added_columns(const std::string& now, const std::string& released) {
  const auto lines = split(now, '\n');
  const auto old_lines = split(released, '\n');
  ASSERT_EQ(lines.size(), old_lines.size());
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    EXPECT_THAT(std::string(lines[i]), testing::StartsWith(std::string(old_lines[i]) + ','));
  }
}

// The table is for people, and may leave columns out. Each line of the release that has a digit
// must have its like, in order, whose figures are all among those of that line.
void expect_same_rows(const std::string& now, const std::string& released) {
  const auto rows_of = [](const std::string& table) {
    const std::regex figure(R"(\b[0-9][0-9.]* ?[a-zA-Z/%]*)");
    std::vector<std::multiset<std::string>> rows;
    const std::string body = table.substr(table.find("notes\n") + 1);
    for (const std::string_view view :
         split(std::string_view(body).substr(0, body.find("\n\n")), '\n')) {
      const std::string line(view);
      std::multiset<std::string> figures;
      for (std::sregex_iterator each(line.begin(), line.end(), figure);
           each != std::sregex_iterator(); ++each) {
        figures.insert(trim_end(each->str()));
      }
      if (!figures.empty()) rows.push_back(std::move(figures));
    }
    return rows;
  };
  const auto rows = rows_of(now);
  const auto old_rows = rows_of(released);
  ASSERT_EQ(rows.size(), old_rows.size()) << now;
  ASSERT_FALSE(rows.empty());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    EXPECT_THAT(rows[i], testing::IsSubsetOf(old_rows[i]));
    EXPECT_GE(rows[i].size(), std::min<std::size_t>(old_rows[i].size(), 2)) << now;
  }
}

class GoldenSuite : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (!kHaveUcx || !kHaveShmem)
      GTEST_SKIP() << "a dry run shows the defaults of UCX and OpenSHMEM";
  }

  static std::string dry_run(const std::string& format) {
    return perftest(fmt::format("--dry-run --suite {} --format {}", GetParam(), format)).out;
  }

  static std::string released(const std::string& format) {
    return golden(fmt::format("suite-{}.{}", GetParam(), format));
  }
};

TEST_P(GoldenSuite, ADryRunIsAsReleased) {
  const std::string table = dry_run("table");
  expect_same_rows(table.substr(table.find("\n\n") + 2), released("table"));
  for (const std::string_view line : split(table, '\n'))
    EXPECT_LE(display_width(line), kLineColumns) << line;
  expect_only_added_columns(dry_run("csv"), released("csv"));
  expect_only_added_keys(json::parse(dry_run("json")), json::parse(released("json")));
}

INSTANTIATE_TEST_SUITE_P(All, GoldenSuite,
                         testing::Values("cco", "device", "node", "quick", "shmem"));

class GoldenRun : public testing::TestWithParam<const char*> {};

TEST_P(GoldenRun, ItsSavedFileIsShownAsTheReleasePrintedIt) {
  const std::string run = GetParam();
  expect_same_rows(printed_in_golden_folder("--show " + run + "-table.json"),
                   golden(run + "-table.out"));
  expect_only_added_columns(printed_in_golden_folder("--format csv --show " + run + "-csv.json"),
                            golden(run + "-csv.out"));
  EXPECT_EQ(json::parse(printed_in_golden_folder("--format json --show " + run + "-csv.json")),
            json::parse(golden(run + "-csv.json")));
}

INSTANTIATE_TEST_SUITE_P(All, GoldenRun,
                         testing::Values("batch", "repeat", "all-pairs", "multi-pair", "survey",
                                         "failed"));

TEST(Golden, ASavedFileIsShownInUcxPerftestsLayout) {
  EXPECT_EQ(printed_in_golden_folder("--format ucx --show pair-ucx.json"), golden("pair-ucx.out"));
}

// The release took the noise inside one run for all the noise. Its ranges were therefore wrong, and
// so were two verdicts on these files.
TEST(Golden, ComparisonsAreAsReleasedButForTheRangesOfSingleRuns) {
  const auto expect_as_released = [](const std::string& files, const std::string& name) {
    const auto lasting_part = [](std::string text) {
      for (const auto& [pattern, replacement] :
           {std::pair{R"(\d\.\d{3}-\d+\.\d{3}|\n(Undecided|For \d|The interval)[^\n]*)", ""},
            {R"(1 better, 1 same, 6 inconclusive)", "8 inconclusive"},
            {"may be chance, among so many rows", ""},
            {"same|better", "inconclusive"},
            {R"(\s+)", " "}}) {
        text = std::regex_replace(text, std::regex(pattern), replacement);
      }
      return trim_end(text);
    };
    for (const std::string format : {"table", "markdown"}) {
      EXPECT_EQ(lasting_part(printed_in_golden_folder(
                    fmt::format("--format {} --compare {}", format, files))),
                lasting_part(golden(fmt::format("{}.{}", name, format))));
    }
    const json now = json::parse(printed_in_golden_folder("--format json --compare " + files));
    const std::regex corrected(R"(/rows/\d/ratio_(low|high)|/rows/[06]/verdict|/counts/\w+)");
    for (const json& change : json::diff(json::parse(golden(name + ".json")), now)) {
      const std::string path = change.at("path");
      const bool is_ratio = path.ends_with("/ratio");
      if (is_ratio) {
        EXPECT_NEAR(change.at("value"),
                    json::parse(golden(name + ".json")).at(json::json_pointer(path)), 1e-9);
      }
      EXPECT_TRUE(is_ratio || change.at("op") == "add" || std::regex_match(path, corrected))
          << change;
    }
  };
  expect_as_released("batch-table.json batch-csv.json", "compare-batch");
  expect_as_released("survey-table.json all-pairs-csv.json", "compare-unlike");
}

// Each row of the file has one partner, and so there is no verdict `only_old` or `only_new`.
void expect_paired_with_release(const std::string& command, const std::string& file) {
  const Scratch scratch;
  Process(command + " --save " + scratch.path("now.json")).finish();
  const json rows =
      json::parse(printed_in_golden_folder(
                      fmt::format("--format json --compare {} {}", file, scratch.path("now.json"))))
          .at("rows");
  EXPECT_EQ(rows.size(), json::parse(golden(file)).at("results").size());
  for (const json& row : rows) {
    ASSERT_TRUE(row.contains("old") && row.contains("new")) << row;
    EXPECT_EQ(row["old"]["status"], row["new"]["status"]) << row;
  }
}

TEST(Golden, FilesOfTheReleasePairWithTheSameRowsRunNow) {
  if (!kHaveUcx || !kHaveMpi) GTEST_SKIP() << "the rows need UCX and MPI";
  const std::string stream = "-t put_bw --transport lsa -n 20 -w 1";
  expect_paired_with_release("\"$PERFTEST\" --pair -n 20 -w 1 -b " + kGoldenFolder + "flags.cfg",
                             "batch-csv.json");
  expect_paired_with_release(mpirun(2, "-b " + kGoldenFolder + "survey.cfg"), "survey-csv.json");
  expect_paired_with_release(mpirun(3, "--all-pairs " + stream), "all-pairs-csv.json");
  expect_paired_with_release(mpirun(4, "--multi-pair " + stream), "multi-pair-csv.json");
}

}  // namespace
}  // namespace perftest::test
