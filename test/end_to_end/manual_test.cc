// The README's examples, the manual page and the completion script.
#include <optional>
#include <regex>

#include "core/text.h"
#include "end_to_end/common.h"

namespace perftest::test {
namespace {

// Each line of a code block that starts the program, without its comment.
std::vector<std::string> readme_examples() {
  const std::regex example(R"(((mpirun .*)?perftest( [^#]*)?)(#.*)?)");
  std::vector<std::string> found;
  bool in_block = false;
  const std::string readme = read_file(PERFTEST_SOURCE_DIR "/README.md");
  for (const std::string_view line : split(readme, '\n')) {
    if (line.starts_with("```")) in_block = line == "```sh";
    std::cmatch match;
    if (in_block && std::regex_match(line.begin(), line.end(), match, example))
      found.push_back(match[1]);
  }
  return found;
}

TEST(Readme, ItsExamplesRun) {
  if (!kHaveUcx || !kHaveMpi) GTEST_SKIP() << "built without UCX or MPI";
  const Scratch scratch;
  const std::string brief = " -b " + scratch.write("brief", "-n 20 -w 1");
  const std::vector<std::string> examples = readme_examples();
  EXPECT_GE(examples.size(), 8U);
  std::optional<Server> server;
  for (std::string example : examples) {
    if (std::regex_match(example, std::regex("perftest *"))) {
      server.emplace();
      continue;
    }
    if (const std::size_t host = example.find("node1"); host != std::string::npos) {
      example.replace(host, 5, "127.0.0.1 -p " + server.value().port);
    }
    const bool compares = example.find("--compare") != std::string::npos;
    if (example.find("-a cuda") != std::string::npos) {
      example += " --dry-run";
    } else if (!compares && example.find("--report") == std::string::npos) {
      example += brief;
    }
    example.replace(example.find("perftest"), 8, "\"$PERFTEST\"");
    const Finished finished =
        Process(fmt::format("env -C {} {}", scratch.path(), example)).finish();
    EXPECT_TRUE(finished.code == 0 || (compares && finished.code == 3)) << example << finished.err;
  }
}

TEST(ManPage, HasTheOptionsAndTestsWithTheirHyphensEscaped) {
  const std::string page = perftest("--man-page").out;
  EXPECT_THAT(page, testing::StartsWith(".TH PERFTEST 1 "));
  EXPECT_THAT(page, HasSubstr(R"(\-F, \-\-fc\-window N)"));
  EXPECT_THAT(page, HasSubstr("put_flush_lat"));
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
  EXPECT_EQ(offers("-s", ""), "\n");
}

}  // namespace
}  // namespace perftest::test
