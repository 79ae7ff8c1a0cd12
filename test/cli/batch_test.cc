#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/rows.h"
#include "support/scratch.h"

namespace perftest::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Batch : public testing::Test {
 protected:
  std::string file(std::string_view text) {
    return " -b " + scratch_.write(fmt::format("{}.cfg", ++files_), text);
  }

  static std::vector<std::string> rows(const std::string& line) {
    std::vector<std::string> found;
    for (const Row& row : plan_of(line).rows) {
      const Spec& spec = row.spec;
      found.push_back(fmt::format("{} {} {} {}", spec.name, spec.test->name, spec.size_bytes,
                                  spec.iterations.value_or(0)));
    }
    return found;
  }

  Scratch scratch_;
  int files_ = 0;
};

std::string as_utf16(std::string_view ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char letter : ascii)
    bytes += big_endian ? std::string{0, letter} : std::string{letter, 0};
  return bytes;
}

TEST_F(Batch, HoweverAFileWasSavedItGivesTheSameRows) {
  const std::string windows = "# two\r\nsmall -t put_lat -n 1000\r\nlarge -t get_bw -s 4096 -n 5";
  for (const std::string& text :
       {std::string("small -t put_lat -n 1000\nlarge -t get_bw -s 4096 -n 5\n"), windows,
        "\ufeff" + windows, as_utf16(windows, false), as_utf16(windows, true),
        as_utf16(windows, false).substr(2), as_utf16(windows, true).substr(2),
        std::string("small -t put_lat -n 1000\rlarge -t get_bw -s 4096 -n 5\r"),
        std::string("\n  # two\nsmall\t-t PUT_LAT\u00a0 -n 1k  # was -n 9\n\n"
                    "large -t get_bw \\\n  -s 4KiB -n5  \n")}) {
    EXPECT_THAT(rows(file(text)), ElementsAre("small put_lat 8 1000", "large get_bw 4096 5"));
  }
}

TEST_F(Batch, ALineWithNoLabelIsNamedAfterItsTest) {
  EXPECT_THAT(rows(file("-t put_lat -s 64 -n 100")), ElementsAre("put_lat put_lat 64 100"));
}

TEST_F(Batch, FilesMultiplyAndLaterOnesOverride) {
  const std::string sizes = file("a -s 1\nb --sizes 2,3 -n 7");
  const std::string tests = file("lat -t put_lat\nbw -t put_bw --duration 1s -s 9");
  EXPECT_THAT(rows("-n 5" + sizes + tests),
              ElementsAre("a/lat put_lat 1 5", "a/bw put_bw 9 0", "b/lat put_lat 2 7",
                          "b/lat put_lat 3 7", "b/bw put_bw 9 0"));
}

TEST_F(Batch, AMistakeIsPlacedByFileAndLine) {
  EXPECT_THAT(usage_error_of(file("a -t put_lat\n\nb -t put_bw -s 4k,,8")),
              HasSubstr("1.cfg:3: -s 4k,,8: "));
  EXPECT_THAT(usage_error_of(file("a -t put_lat \\\n -n 1\nb -t put_bw -L warp -T 48")),
              HasSubstr("2.cfg:3: -T 48 "));
  EXPECT_THAT(usage_error_of(file("a -t put_lat --save x")), HasSubstr("3.cfg:1: --save x: "));
  EXPECT_THAT(usage_error_of(file("two words -t put_lat")), HasSubstr("unexpected word 'words'"));
  EXPECT_THAT(usage_error_of(file("a -s 8")), HasSubstr("5.cfg:1: no test"));
}

TEST_F(Batch, WhatIsNoBatchFileIsRefusedWithTheCause) {
  EXPECT_THAT(usage_error_of("-b " + scratch_.path("absent")), HasSubstr("No such file"));
  EXPECT_THAT(usage_error_of("-b " + scratch_.path()), HasSubstr("directory"));
  EXPECT_THAT(usage_error_of(file("# nothing\n")), HasSubstr("no tests"));
  EXPECT_THAT(usage_error_of(file({"a\0b", 3})), HasSubstr("not a text file"));
  EXPECT_THAT(usage_error_of(file(as_utf16("-t put_lat", false) + "\x01\xd8")),
              HasSubstr("broken UTF-16"));
  EXPECT_THAT(usage_error_of("-b /dev/zero"), HasSubstr("at most 16 MiB"));
}

TEST_F(Batch, QuotesKeepAWordWholeAndLookalikesAreNamed) {
  EXPECT_THAT(rows(file("\"two # words\" -t 'put_lat' --size=\"4K\"")),
              ElementsAre("two # words put_lat 4096 0"));
  EXPECT_THAT(usage_error_of(file("\"open -t put_lat")), HasSubstr(":1: the quote that opens"));
  EXPECT_THAT(usage_error_of(file("a \u2013t put_lat")), HasSubstr("typographic dash"));
}

TEST_F(Batch, AProductSkipsASizeThatItsTestCannotHave) {
  const cli::Plan plan = plan_of(file("a -s 8\nb -s 16") + file("add -t fadd"));
  EXPECT_EQ(plan.rows.at(0).spec.refusal, "");
  EXPECT_THAT(plan.rows.at(1).spec.refusal, HasSubstr("4 or 8 bytes"));
}

TEST_F(Batch, ALineHasAtMost64KiB) {
  const std::string options = " -t put_lat";
  const std::string longest = std::string(65536 - options.size(), 'x') + options;
  EXPECT_EQ(rows(file(longest)).size(), 1U);
  EXPECT_THAT(usage_error_of(file("x" + longest)), HasSubstr(":1: a line has at most 64 KiB"));
}

TEST_F(Batch, AMatrixOfOverAMillionRowsIsRefused) {
  std::string lines;
  for (int i = 0; i < 101; ++i) lines += "x -t put_lat\n";
  const std::string one = file(lines);
  EXPECT_THAT(usage_error_of(one + one + one), HasSubstr("at most 1000000 rows"));
}

}  // namespace
}  // namespace perftest::test
