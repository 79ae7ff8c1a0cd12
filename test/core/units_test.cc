#include "core/units.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/errors.h"
#include "core/text.h"

namespace perftest {
namespace {

using namespace std::chrono_literals;

TEST(Units, SizesArePowersOf1024InAnySpelling) {
  for (const char* text : {"2097152", "2M", "2m", "2MB", "2MiB", "2mib", "2048K", "2097152B"}) {
    EXPECT_EQ(parse_size(text), 2'097'152U) << text;
  }
  EXPECT_EQ(parse_size("1.5K"), 1536U);
  EXPECT_EQ(parse_size("8G"), std::uint64_t{1} << 33U);
}

TEST(Units, CountsArePowersOf1000) {
  EXPECT_EQ(parse_count("1e3"), 1000U);
  EXPECT_EQ(parse_count("10k"), 10'000U);
  EXPECT_EQ(parse_count("2.5E+6"), 2'500'000U);
  EXPECT_EQ(parse_count("010"), 10U);
  EXPECT_EQ(parse_count("9007199254740993"), 9'007'199'254'740'993U);  // no double holds it
}

TEST(Units, TimesTakeEachUnitAndBareSeconds) {
  EXPECT_EQ(parse_time("7ns"), 7ns);
  EXPECT_EQ(parse_time("7us"), 7us);
  EXPECT_EQ(parse_time("7ms"), 7ms);
  EXPECT_EQ(parse_time("0.25"), 250ms);
  EXPECT_EQ(parse_time("1.5m"), 90s);
  EXPECT_EQ(parse_time("2h"), 2h);
}

TEST(Units, WhatIsNotOneExactValueIsRefused) {
  for (const char* text : {"", "8x", "-5", "abc", "1.5", "0.3K", "4 K", "1e", "0x10", "1,000", ".",
                           "1e30", "18446744073709551617", "17179869184G", "nan"}) {
    EXPECT_THROW(parse_size(text), UsageError) << text;
    if (text != std::string_view("0.3K") && text != std::string_view("17179869184G")) {
      EXPECT_THROW(parse_count(text), UsageError) << text;
    }
  }
  EXPECT_THROW(parse_count("1KiB"), UsageError);
  EXPECT_THROW(parse_time("5d"), UsageError);
  EXPECT_THROW(parse_time("0.5ns"), UsageError);
}

TEST(Units, LabelsAreTrue) {
  EXPECT_EQ(format_size(1'000'000), "1000000 B");
  EXPECT_EQ(format_size(kMiB), "1 MiB");
  EXPECT_EQ(format_bandwidth(1'048'576), "1.049 MB/s");
  EXPECT_EQ(format_bandwidth(999'990), "1.000 MB/s");
  EXPECT_EQ(format_rate(85.1e6), "85.10 M/s");
  EXPECT_EQ(format_time(1500ns), "1.500 us");
  EXPECT_EQ(format_rough_size(3 * kGiB / 2), "1.500 GiB");
}

RC_GTEST_PROP(Units, APrintedSizeReadsBackExactly, (std::uint32_t count)) {
  const std::uint64_t bytes = std::uint64_t{count} << *rc::gen::inRange(0U, 31U);
  std::string text = format_size(bytes);
  std::erase(text, ' ');
  RC_ASSERT(parse_size(text) == bytes);
}

TEST(Text, ControlCharactersAreKeptOffTheTerminal) {
  EXPECT_EQ(printable("a\x1b[2Jb\u009bc\u00f6"), "a?[2Jb?c\u00f6");
}

}  // namespace
}  // namespace perftest
