#include "output/html/page.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/record.h"
#include "output/html/log_axis.h"
#include "output/html/sections.h"
#include "output/json_reader.h"
#include "support/saved_samples.h"

namespace perftest::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::size_t occurrences(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

std::vector<std::string> tick_labels(const output::html::LogAxis& axis) {
  std::vector<std::string> labels;
  labels.reserve(axis.ticks.size());
  for (const output::html::Tick& tick : axis.ticks) labels.push_back(tick.label);
  return labels;
}

TEST(ReportAxis, HasRoundEndsAndEqualStepsForEqualRatios) {
  const auto wide = output::html::LogAxis::for_figures(Metric::bandwidth, {2e7, 0, 9e9});
  EXPECT_THAT(tick_labels(wide), testing::ElementsAre("10 MB/s", "100 MB/s", "1 GB/s", "10 GB/s"));
  EXPECT_NEAR(wide.place(1e9, 300, 0), 100, 1e-6);
  EXPECT_EQ(wide.place(-1, 300, 0), 300);
  EXPECT_THAT(tick_labels(output::html::LogAxis::for_figures(Metric::latency, {0.7, 3})),
              testing::ElementsAre("500 ns", "1 us", "2 us", "5 us"));
  EXPECT_THAT(tick_labels(output::html::LogAxis::for_sizes({512, 1500})),
              testing::ElementsAre("512 B", "1 KiB", "2 KiB"));
}

TEST(ReportPage, DrawsALineWithABandForEachFileAndTransport) {
  std::vector<std::string> rows;
  for (const char* transport : {"ucp", "lsa"}) {
    for (const int size : {0, 8, 64}) {
      rows.push_back(latency_row(size + 1, 0.1,
                                 fmt::format("'transport': '{}', 'size': {}", transport, size)));
    }
  }
  std::vector<Document> documents{saved_document(rows), saved_document(rows)};
  documents[0].file = "/home/me/a.json";
  documents[1].file = "/home/me/b.json";
  const std::string page = output::html::report_page(documents);
  EXPECT_EQ(occurrences(page, "<polyline"), 4U);
  EXPECT_EQ(occurrences(page, "class='band'"), 4U);
  EXPECT_THAT(page, HasSubstr("<title>b.json, lsa, 64 B: 65.00 us ±10.0%</title>"));
  EXPECT_THAT(page, HasSubstr("<title>p99.9: 260.0 us</title>"));
  EXPECT_THAT(page, Not(HasSubstr("/home/me")));
  EXPECT_EQ(occurrences(output::html::single_sizes_section(documents), ", 0 B<"), 4U);
}

TEST(ReportPage, ASplitSweepIsOneLineAndARepeatedSweepTwo) {
  const std::string small = bandwidth_row(1, 0, "'split': true, 'senders': 8");
  const std::string large = bandwidth_row(2, 0, "'split': true, 'senders': 32, 'size': 64");
  EXPECT_EQ(occurrences(output::html::report_page({saved_document({small, large})}), "<polyline"),
            1U);
  EXPECT_EQ(occurrences(output::html::report_page({saved_document({small, large, small, large})}),
                        "<polyline"),
            2U);
}

TEST(ReportPage, ShowsAllThatADocumentSaysAndLoadsNothing) {
  const std::string page =
      output::html::report_page({output::parse_document(document_with_every_key(), "x.json")});
  for (const char* text :
       {"the link from node2 to node1 is slow", "failed: no luck", "limit missed: below 3 GB/s",
        "3.000 Tflop/s", "1.500 Tflop/s", "rank 1, node2", "rank 1 got 42 from 0", "p75 2.500 us",
        "rank 1 (node2) to rank 0 (node1): 100.0 MB/s", "Some GPU", "UCX_TLS", "1.13.1"}) {
    EXPECT_THAT(page, HasSubstr(text));
  }
  for (const char* text : {"<script", "<link", "src=", "url(", "@import", "://"}) {
    EXPECT_THAT(page, Not(HasSubstr(text)));
  }
}

TEST(ReportPage, ExplainsNotesAndAdmitsToOneItDoesNotKnow) {
  const std::string page = output::html::report_page(
      {saved_document({latency_row(1, 0, "'notes': ['interrupted', 'outlier', 'novel']")})});
  EXPECT_THAT(page, HasSubstr(std::string(meaning_of(Note::interrupted))));
  EXPECT_EQ(occurrences(page, "not known to this release"), 1U);
}

TEST(ReportPage, NoTextOfAFileBecomesMarkup) {
  std::string text = document_with_every_key();
  for (const std::string_view word : {"put_", "tuned", "ucp", "node", "no luck", "zcopy", "layout",
                                      "tcp", "Some", "unstable", "below", "UCX", "f32"}) {
    for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos; at += 9) {
      text.insert(at + 1, "<x>'&");
    }
  }
  const Document document = output::parse_document(text, "<x>.json");
  const std::string page = output::html::report_page({document, document});
  EXPECT_THAT(page, Not(HasSubstr("<x>")));
  EXPECT_THAT(page, HasSubstr("&lt;x&gt;&#39;&amp;"));
}

// All pairs run at 10 GB/s but that from the last rank to rank 1, which is an outlier at 1 GB/s.
Document cluster_of(int ranks) {
  Document document = saved_document({bandwidth_row(1e10, 0, "'all_pairs': true")});
  const Record model = document.records.at(0);
  document.records.clear();
  for (int from = 0; from < ranks; ++from) {
    for (int to = 0; to < ranks; ++to) {
      // A band of neighbours keeps a large cluster quick to test.
      if (from == to || (from + ranks - to) % ranks > 15) continue;
      Record& row = document.records.emplace_back(model);
      row.ranks = {from, to};
    }
  }
  std::erase_if(document.records, [&](const Record& row) {
    return row.ranks == std::vector<int>{ranks - 1, 1};
  });
  Record& slow = document.records.emplace_back(model);
  slow.ranks = {ranks - 1, 1};
  slow.bandwidth_bytes_per_s = 1e9;
  slow.notes = {"outlier"};
  return document;
}

TEST(ReportHeatMap, SixteenRanksShowEveryFigureAndTheSlowLinkStandsOut) {
  const std::string page = output::html::report_page({cluster_of(16)});
  EXPECT_EQ(occurrences(page, "<rect"), 240U);
  EXPECT_EQ(occurrences(page, "class='on-pale'"), 239U);
  EXPECT_EQ(occurrences(page, "class='outlier'"), 1U);
  // Row 15, column 1, in the darkest colour.
  EXPECT_THAT(page, testing::ContainsRegex("<rect x='84.0' y='784.0'[^>]*fill='#0c2c60'>"
                                           "<title>rank 15 to rank 1: 1.000 GB/s"));
}

TEST(ReportHeatMap, AThousandRanksStaySmallAndKeepTheSlowLink) {
  const std::string page = output::html::report_page({cluster_of(1024)});
  EXPECT_LT(page.size(), 100'000U);
  EXPECT_THAT(page, HasSubstr("rank 1023 to rank 1: 1.000 GB/s"));
  EXPECT_THAT(page, HasSubstr("slowest of 16 by 16 pairs"));
  EXPECT_THAT(page, HasSubstr("Rows left out: 15360."));
}

TEST(ReportHeatMap, AFailedPairOrAnotherTransportStaysInItsMatrix) {
  const std::string page = output::html::report_page(
      {saved_document({latency_row(1, 0, "'all_pairs': true"),
                       latency_row(1, 0, "'all_pairs': true, 'ranks': [0, 2], 'transport': 'lsa'"),
                       unfinished_row("failed", "'all_pairs': true, 'ranks': [1, 0]")})});
  EXPECT_EQ(occurrences(page, "class='map'"), 1U);
  EXPECT_THAT(page, HasSubstr("ucp and lsa"));
  EXPECT_THAT(page, HasSubstr("rank 1 to rank 0: failed: no luck"));
}

}  // namespace
}  // namespace perftest::test
