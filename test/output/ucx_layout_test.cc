#include "output/ucx_layout.h"

#include <gmock/gmock.h>

#include "core/text.h"
#include "support/rows.h"

namespace perftest::output {
namespace {

using namespace std::chrono_literals;

// A million messages of 1 MiB in four seconds, with a report after the first.
std::vector<std::string> ucx_lines(const UcxStyle& style, const std::string& line,
                                   std::vector<std::string> labels = {}) {
  Result result{test::spec_of(line + " -s 1M"), RowStatus::ok};
  result.spec.labels = std::move(labels);
  const std::uint64_t each = result.spec.pattern == Pattern::ping_pong ? 2 : 1;
  const auto after = [&](std::uint64_t iterations, Seconds time) {
    Figures figures{0, iterations, each * iterations, each * iterations * kMiB, time};
    figures.latency.chosen = 1500ns;
    return figures;
  };
  result.figures = after(1'000'000, 4s);
  const auto printer = make_ucx_printer(style);
  std::string text = printer->begin({}, {&result, 1});
  text += printer->interim(result.spec, after(400'000, 1s));
  text += printer->row(result);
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

}  // namespace
}  // namespace perftest::output
