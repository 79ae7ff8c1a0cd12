// Whatever a parser is given, it accepts it or throws its own kind of error.
#include "support/parsers.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <filesystem>

#include "support/scratch.h"

namespace perftest::test {
namespace {

struct NamedParser {
  const char* name;
  bool (*accepts)(std::string_view);
};

class EveryParser : public testing::TestWithParam<NamedParser> {
 protected:
  static std::vector<std::string> seeds() {
    std::vector<std::string> found;
    const std::filesystem::path folder = PERFTEST_SOURCE_DIR "/test/fuzz/seeds";
    for (const auto& entry : std::filesystem::directory_iterator(folder / GetParam().name)) {
      found.push_back(read_file(entry.path()));
    }
    std::ranges::sort(found);
    return found;
  }

  // A span of `text` gives way to other bytes, an awkward value or a piece of the text itself.
  static void mutate(std::string& text) {
    const auto below = [](std::size_t end) {
      return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, end));
    };
    const std::string awkward = *rc::gen::element<std::string>(
        "", "0", "-1", "1e999", "18446744073709551616", "4294967296", "nan", "null", "[]", "\"",
        "\\", "\n", ":", ",", " -", "\xff");
    const std::string piece = text.substr(below(text.size() + 1), below(12));
    text.replace(
        below(text.size() + 1), below(6),
        *rc::gen::element(awkward, piece, *rc::gen::resize(4, rc::gen::string<std::string>())));
  }
};

INSTANTIATE_TEST_SUITE_P(Inputs, EveryParser,
                         testing::Values(NamedParser{"options", try_options},
                                         NamedParser{"batch", try_batch},
                                         NamedParser{"wire", try_wire},
                                         NamedParser{"results", try_results}),
                         [](const auto& each) { return each.param.name; });

TEST_P(EveryParser, AcceptsItsSeedsAndRefusesNoise) {
  for (const std::string& seed : seeds()) EXPECT_TRUE(GetParam().accepts(seed)) << seed;
  EXPECT_FALSE(GetParam().accepts("-\x01 {"));
}

TEST_P(EveryParser, MeetsDamagedInputWithItsOwnError) {
  const std::vector<std::string> all = seeds();
  int refused = 0;
  EXPECT_TRUE(rc::check([&] {
    std::string text = *rc::gen::elementOf(all);
    for (int edits = *rc::gen::inRange(1, 4); edits > 0; --edits) mutate(text);
    refused += GetParam().accepts(text) ? 0 : 1;
  }));
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace perftest::test
