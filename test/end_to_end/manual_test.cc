// The manual's commands and links, the manual page and the completion script.
#include <filesystem>
#include <regex>

#include "core/text.h"
#include "end_to_end/common.h"
#include "support/manual.h"

namespace perftest::test {
namespace {

Finished run_page(const std::string& page) {
  const Scratch scratch;
  return Process(command_to_run_page(page, "host", scratch.path())).finish();
}

class Page : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Manual, Page, testing::ValuesIn(pages_with_commands("sh")),
                         [](const auto& each) {
                           return std::regex_replace(each.param, std::regex("\\W"), "_");
                         });

TEST_P(Page, ItsCommandsRun) {
  if (!kHaveUcx || !kHaveMpi || !kHaveShmem || !kHaveOpenSsl)
    GTEST_SKIP() << "built without UCX, MPI, OpenSHMEM or OpenSSL";
  const Finished finished = run_page(GetParam());
  EXPECT_EQ(finished.code, 0) << finished.out << finished.err;
  EXPECT_THAT(finished.out, testing::StartsWith("$ "));
}

TEST(Manual, AWrongCommandFailsItsPage) {
  const Scratch scratch;
  for (const std::string wrong : {"-t no_such_test", "-t put_bw --fence"}) {
    const std::string page =
        scratch.write("page.md", "```sh\nperftest --pair " + wrong + "\n```\n");
    const Finished finished = run_page(page);
    EXPECT_EQ(finished.code, 1);
    EXPECT_THAT(finished.err, HasSubstr(wrong + "' "));
  }
}

// The guides' commands are run, so those of the README's table need only be the same.
TEST(Readme, TheCommandOfEachJobIsInItsGuide) {
  const std::string readme = read_file(PERFTEST_SOURCE_DIR "/README.md");
  const std::regex job(R"(\| \[[^\]]+\]\((docs/[a-z]+\.md)\) \| `([^`]+)` \|)");
  int jobs = 0;
  for (std::sregex_iterator each(readme.begin(), readme.end(), job), end; each != end;
       ++each, ++jobs) {
    EXPECT_THAT(read_file(PERFTEST_SOURCE_DIR "/" + each->str(1)), HasSubstr(each->str(2)));
  }
  EXPECT_GE(jobs, 7);
}

// As GitHub makes them from a page's headings.
std::vector<std::string> anchors_of(const std::filesystem::path& page) {
  std::vector<std::string> anchors;
  const std::string text = read_file(page);
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with("##")) continue;
    std::string anchor = std::regex_replace(lowercase(line), std::regex("^#+ |[^a-z0-9_ -]"), "");
    std::ranges::replace(anchor, ' ', '-');
    anchors.push_back(anchor);
  }
  return anchors;
}

TEST(Manual, EveryLinkLeadsToAFileAndAHeading) {
  const std::filesystem::path root = PERFTEST_SOURCE_DIR;
  const std::regex link(R"(\]\(([^):#]*)#?([^):]*)\))");
  int links = 0;
  for (const std::string& name : pages_of_manual()) {
    const std::filesystem::path page = root / name;
    const std::string text = read_file(page);
    for (std::sregex_iterator each(text.begin(), text.end(), link), end; each != end;
         ++each, ++links) {
      const auto target = each->length(1) > 0 ? page.parent_path() / each->str(1) : page;
      ASSERT_TRUE(std::filesystem::exists(target)) << page << each->str();
      if (each->length(2) == 0) continue;
      EXPECT_THAT(anchors_of(target), testing::Contains(each->str(2))) << page << each->str();
    }
  }
  EXPECT_GE(links, 20);
}

TEST(ManPage, HasTheOptionsAndTestsWithTheirHyphensEscaped) {
  const std::string page = perftest("--man-page").out;
  EXPECT_THAT(page, testing::StartsWith(".TH PERFTEST 1 "));
  EXPECT_THAT(page, HasSubstr(R"(\-F, \-\-fc\-window N)"));
  for (const char* text : {"put_flush_lat", "osu_mbw_mr", "A first look at a host", "copy engines"})
    EXPECT_THAT(page, HasSubstr(text));
}

TEST(ManPage, NamesTheEnvironmentVariables) {
  const std::string page = perftest("--man-page").out;
  const std::size_t start = page.find(".SH \"ENVIRONMENT\"");
  ASSERT_NE(start, std::string::npos);
  const std::string section = page.substr(start, page.find(".SH", start + 1) - start);
  for (const char* variable : {"MORI_DISABLE_P2P", "UCX_", "OMPI_MCA_osc", "NCCL_ALGO"})
    EXPECT_THAT(section, HasSubstr(variable));
}

TEST(Completion, OffersOptionsAndTheirValues) {
  const Scratch scratch;
  const std::string script = scratch.write("script", perftest("--bash-completion").out);
  const auto offers = [&](const std::string& previous, const std::string& word) {
    return Process(
               fmt::format("bash -c '. {}; _perftest perftest \"{}\" {}; echo ${{COMPREPLY[*]}}'",
                           script, word, previous))
        .finish()
        .out;
  };
  EXPECT_EQ(offers("perftest", "--fc"), "--fc-window\n");
  EXPECT_EQ(offers("-t", "get_"), "get_lat get_bw\n");
  EXPECT_EQ(offers("-L", ""), "thread warp block\n");
  EXPECT_EQ(offers("--suite", "n"), "node\n");
  EXPECT_EQ(offers("--help", "v"), "verdicts\n");
  EXPECT_EQ(offers("-s", ""), "\n");
}

}  // namespace
}  // namespace perftest::test
