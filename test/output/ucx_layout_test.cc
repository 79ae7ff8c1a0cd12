#include "output/ucx_layout.h"

#include <gmock/gmock.h>

#include "core/text.h"
#include "support/rows.h"
#include "support/saved_samples.h"

namespace perftest::output {
namespace {

// A million messages of 1 MiB in four seconds, with a report after the first.
std::vector<std::string> ucx_lines(const UcxStyle& style, const std::string& line,
                                   const std::vector<std::string>& labels = {}) {
  const Spec spec = test::spec_of(line + " -s 1M");
  const std::uint64_t each = spec.pattern == Pattern::ping_pong ? 2 : 1;
  const auto after = [&](std::uint64_t iterations, double seconds) {
    Record record = record_of(spec);
    record.status = RowStatus::ok;
    record.iterations = iterations;
    record.messages = each * iterations;
    record.bytes = each * iterations * kMiB;
    record.seconds = seconds;
    record.latency_us = LatencyFigures{.kind = std::string(name_of(spec.latency_kind())),
                                       .p50 = spec.percentile ? 9 : 1.5,
                                       .percentile_rank = spec.percentile,
                                       .percentile = spec.percentile ? 1.5 : 0};
    return std::vector{record};
  };
  const auto printer = make_ucx_printer(style);
  printer->expect(record_of(spec), spec.percentile);
  std::string text = printer->begin({});
  if (printer->shows_interim()) text += printer->interim({after(400'000, 1), {}, labels});
  text += printer->row({after(1'000'000, 4), {}, labels});
  text.pop_back();
  const auto lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

// clang-format off
TEST(UcxLayout, TheTableHasItsColumns) {
  EXPECT_THAT(ucx_lines({.says_latency = true}, "-t tag_lat"), testing::ElementsAre(
      "+--------------+--------------+------------------------------+---------------------+-----------------------+",
      "|              |              |        latency (usec)        |   bandwidth (MB/s)  |  message rate (msg/s) |",
      "+--------------+--------------+----------+---------+---------+----------+----------+-----------+-----------+",
      "|    Stage     | # iterations | 50.0%ile | average | overall |  average |  overall |  average  |  overall  |",
      "+--------------+--------------+----------+---------+---------+----------+----------+-----------+-----------+",
      "[thread 0]            400000      1.500     1.250     1.250   800000.00  800000.00      800000      800000",
      "Final:               1000000      1.500     2.500     2.000   400000.00  500000.00      400000      500000"));
}

TEST(UcxLayout, ABatchNamesItsRows) {
  EXPECT_EQ(ucx_lines({}, "-t tag_bw", {"first", "x"}).at(5),
      "+first/x-------+--------------+----------+---------+---------+----------+----------+-----------+-----------+");
  const auto lines = ucx_lines({.final_only = true, .groups_digits = true}, "-t tag_bw -R 99", {"a", "b"});
  EXPECT_THAT(lines.at(1), testing::HasSubstr("|       overhead (usec)        |"));
  EXPECT_THAT(lines.at(3), testing::StartsWith("|     Test     | # iterations | 99.0%ile |"));
  EXPECT_EQ(lines.at(5),
      "a/b                   1,000,000      1.500     4.000     4.000   250000.00  250000.00     250,000     250,000");
}

TEST(UcxLayout, CsvRowsHaveAllTheirFieldsAndNoThreadPrefix) {
  EXPECT_THAT(ucx_lines({.as_csv = true, .batch_files = {"some/sizes"}}, "-t tag_bw -T 2", {"=a"}), testing::ElementsAre(
      "sizes,iterations,50.0_percentile_lat,avg_lat,overall_lat,avg_bw,overall_bw,avg_mr,overall_mr",
      "'=a,400000,1.500,2.500,2.500,400000.00,400000.00,400000,400000",
      "'=a,1000000,1.500,5.000,4.000,200000.00,250000.00,200000,250000"));
}
// clang-format on

TEST(UcxLayout, TheBannerIsAsWideAsTheTable) {
  const auto lines = ucx_lines({.shows_banner = true}, "-t ucp_am_bw");
  EXPECT_THAT(lines.at(1), testing::StartsWith("| API:          protocol layer "));
  EXPECT_THAT(lines, testing::Contains(testing::StartsWith("| Message size: 1048576 ")));
  for (std::size_t i = 0; i + 2 < lines.size(); ++i) EXPECT_EQ(lines[i].size(), 108U) << lines[i];
}

TEST(UcxLayout, NotesGoToStandardErrorOnceEach) {
  const auto printer = output::make_ucx_printer({.final_only = true});
  const Document document = test::saved_document(
      {test::latency_row(1, 0, "'notes': ['oversubscribed']"), test::latency_row(1, 0),
       test::bandwidth_row(1, 0, "'notes': ['oversubscribed', 'unstable']")});
  for (const Record& record : document.records) printer->row({{&record, 1}});
  EXPECT_THAT(printer->remarks(),
              testing::ElementsAre(
                  testing::StartsWith("note: oversubscribed (put_lat, 8 B and 1 more): spinning"),
                  testing::StartsWith("note: unstable (put_bw, 8 B): ")));
}

}  // namespace
}  // namespace perftest::output
